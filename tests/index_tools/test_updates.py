import os
import random
import threading

import pytest

import edgeqa
import edgeqa_index
from edgeqa import Document, InputError
from edgeqa.index.frames import unpack
from edgeqa.index.store import Store
from edgeqa.index.streams import read_whole, stream_name
from edgeqa_index import build, formats, fragments, pipeline
from making import WORDS, filler, found, json_lines, prose, stored, write_files


def counts(report):
    return report.added, report.updated, report.removed, report.unchanged


def test_running_again_takes_in_changes_and_parses_nothing_else(folder, index, monkeypatch):
    build([write_files(folder, {"a.txt": "apple", "b.txt": "banana", "c.txt": "cherry"})], index)
    write_files(folder, {"b.txt": "blueberry", "d.txt": "damson"})
    (folder / "c.txt").unlink()
    read, items = [], formats.items
    monkeypatch.setattr(formats, "items", lambda file, named: read.append(file.id) or items(file, named))
    assert counts(build([folder], index)) == (1, 1, 1, 1)
    assert counts(build(None, index)) == (0, 0, 0, 3)
    assert read == ["notes/b.txt", "notes/d.txt"]
    assert found(index, "apple blueberry damson") == ["notes/a.txt", "notes/b.txt", "notes/d.txt"]
    assert found(index, "banana cherry") == []


def test_other_sources_are_left_alone_even_with_the_same_names_and_ids(tmp_path, index):
    write_files(tmp_path, {"x/notes/a.txt": "apple", "y/notes/a.txt": "banana"})
    write_files(
        tmp_path,
        {"one.jsonl": json_lines({"id": 1, "text": "cherry"}), "two.jsonl": json_lines({"id": 1, "text": "damson"})},
    )
    for source in ("x/notes", "y/notes", "one.jsonl", "two.jsonl"):
        build([tmp_path / source], index)
    build([Document("own", "", "elder")], index)
    os.utime(tmp_path / "two.jsonl", (1, 1))
    assert counts(build(None, index)) == (0, 0, 0, 5)
    assert found(index, "apple banana cherry damson elder") == [
        "1",
        "notes (2)/a.txt",
        "notes/a.txt",
        "own",
        "two.jsonl#1",
    ]


def test_records_are_updated_one_by_one_and_may_move_between_files(folder, index):
    a, b, c = ({"id": name, "text": f"fruit {name}"} for name in "abc")
    build([write_files(folder, {"1.jsonl": json_lines(a), "2.jsonl": json_lines(b, c)})], index)
    write_files(folder, {"1.jsonl": json_lines(a, b), "2.jsonl": json_lines(c | {"text": "fruit, ripe"})})
    assert counts(build([folder], index)) == (0, 2, 0, 1)
    assert found(index, "fruit") == ["a", "b", "c"]


def test_documents_given_in_python_replace_their_earlier_selves(index):
    build([Document("a", "", "apple"), Document("b", "", "banana")], index)
    assert counts(build(iter([Document("a", "", "apricot"), Document("c", "", "cherry")]), index)) == (1, 1, 0, 1)
    assert (found(index, "apple"), found(index, "apricot banana")) == ([], ["a", "b"])


def test_a_repeated_id_is_reported_with_both_lines_unless_the_text_repeats_too(folder, index):
    same, other = {"id": "x", "text": "apple"}, {"id": "x", "text": "banana"}
    write_files(
        folder, {"good.jsonl": json_lines(same, same), "bad.jsonl": json_lines(same) + "\n" + json_lines(other)}
    )
    with pytest.raises(InputError, match="line 1 and line 3 have the same id, 'x'"):
        build([folder / "bad.jsonl"], index)
    assert not index.exists()
    report = build([folder], index)
    assert (report.documents, [problem.file for problem in report.skipped]) == (1, ["notes/bad.jsonl"])
    assert stored(index, "x") == "apple"


def test_a_missing_or_suddenly_empty_source_is_an_error_and_not_a_deletion(folder, index):
    build([write_files(folder, {"a.txt": "apple"})], index)
    for emptied in ((folder / "a.txt").open("w").close, (folder / "a.txt").unlink):
        emptied()
        with pytest.raises(InputError, match="is its disk connected"):
            build([folder], index)
    folder.rmdir()
    with pytest.raises(InputError, match="does not exist"):
        build(None, index)
    assert found(index, "apple") == ["notes/a.txt"]


def test_what_is_under_an_unreadable_folder_is_kept(folder, index, monkeypatch):
    build([write_files(folder, {"a.txt": "apple", "locked/b.txt": "banana"})], index)
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    (problem,) = build([folder], index).skipped
    assert (problem.file, problem.reason) == ("notes/locked", "it cannot be read (Permission denied)")
    assert found(index, "banana") == ["notes/locked/b.txt"]


@pytest.mark.parametrize("new_name", ["elsewhere/notes", "renamed"])
def test_a_moved_file_or_folder_leaves_no_duplicate(folder, index, tmp_path, new_name):
    build([write_files(folder, {"a.txt": "apple", "b.txt": "banana"})], index)
    (folder / "b.txt").rename(folder / "c.txt")
    build([folder], index)
    os.renames(folder, moved := tmp_path / new_name)
    assert build([moved], index).moved == [(str(folder), str(moved))]
    assert found(index, "apple banana") == [f"{moved.name}/a.txt", f"{moved.name}/c.txt"]


def test_an_unplugged_source_is_not_mistaken_for_another_of_its_name(folder, index, tmp_path):
    build([write_files(folder, {"a.txt": "apple"})], index)
    folder.rename(tmp_path / "unplugged")
    build([write_files(tmp_path / "other" / "notes", {"a.txt": "lemon"})], index)
    assert found(index, "apple lemon") == ["notes (2)/a.txt", "notes/a.txt"]


@pytest.mark.parametrize("order", [("", "sub"), ("sub", "")])
def test_a_folder_inside_another_source_is_indexed_once(folder, index, order):
    write_files(folder, {"a.txt": "apple", "sub/b.txt": "banana"})
    for name in order:
        build([folder / name], index)
    assert found(index, "apple banana") == ["notes/a.txt", "sub/b.txt"]


def test_a_source_can_be_repointed_or_removed_whole(cli, folder, index, tmp_path):
    build([write_files(folder, {"a.txt": "apple", "sub/b.txt": "banana", "c.txt": "cherry"})], index)
    cli("repoint", index, "notes", folder.rename(tmp_path / "new"))
    assert counts(build(None, index)) == (0, 0, 0, 3)
    assert (
        "no document, file, folder or source named 'typo'"
        in cli("remove", index, "notes/a.txt", "typo", status=1).stderr
    )
    assert "Removed 2 documents" in cli("remove", index, "notes/a.txt", "notes/sub").output
    assert counts(build(None, index)) == (0, 0, 0, 1)
    assert edgeqa_index.remove(index, "notes") == 1
    with edgeqa.open(index) as library:
        assert (library.info().sources, library.ask("What is a cherry?")) == ([], [])


def test_a_file_that_stops_parsing_keeps_its_passages_as_stale(cli, library_of, folder, index):
    good = json_lines({"id": "a", "text": "The mill opened in 1871."})
    library = library_of({"a.jsonl": good})
    write_files(folder, {"a.jsonl": json_lines({"id": "a", "text": "The mill opened in 1900."}) + "{oops"})
    for _ in range(2):
        assert "line 2 is not valid JSON" in cli("index", folder, "-o", index).output
    assert [(hit.passage[-5:], hit.stale) for hit in library.search("mill")] == [("1871.", True)]
    assert "stale" in cli("ask", index, "When did the mill open?").output
    build([write_files(folder, {"a.jsonl": good})], index)
    assert [hit.stale for hit in library.search("mill")] == [False]


@pytest.mark.parametrize("seed", range(4))
def test_any_history_once_compacted_searches_like_a_fresh_build(folder, index, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(fragments, "LONGEST", 3000)
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 5000)
    monkeypatch.setattr(pipeline, "SEGMENT_PASSAGES", 40)
    rng, own = random.Random(seed), {}
    write_files(folder, {"kept.txt": " ".join(WORDS[:700])})
    for _ in range(12):
        name = f"{rng.randrange(6)}.txt"
        if rng.random() < 0.3:
            (folder / name).unlink(missing_ok=True)
        else:
            write_files(folder, {name: prose(rng, rng.randint(1, 300))})
        build([folder], index)
        id = f"own {rng.randrange(4)}"
        if id in own and rng.random() < 0.5:
            edgeqa_index.remove(index, own.pop(id).id)
        else:
            own[id] = Document(id, "Own", [edgeqa.Section(prose(rng, 9), rng.choice("AB")) for _ in range(4)])
            build([own[id]], index)
    monkeypatch.setattr(pipeline, "SEGMENT_PASSAGES", 1 << 20)
    build([folder], fresh := tmp_path / "fresh.eqa")
    build(own.values(), fresh)
    queries = [prose(rng, 1) for _ in range(10)]
    with edgeqa.open(index) as updated, edgeqa.open(fresh) as expected:
        assert found(index, WORDS[0]) == found(fresh, WORDS[0])
        assert all(updated.document(id) == expected.document(id) for id in found(fresh, WORDS[0]))
        edgeqa_index.compact(index)
        assert [updated.search(query, 2000) for query in queries] == [expected.search(query, 2000) for query in queries]


def test_a_year_of_daily_updates_leaves_few_segments_and_a_small_file(index, monkeypatch):
    monkeypatch.setattr("edgeqa_index.merging._ALWAYS_MERGED", 4)
    for day in range(365):
        build(filler(1, seed=day, sentences=3), index)
    with edgeqa.open(index) as library:
        assert library.info().documents == 365
        assert library.info().segments <= 5
        assert library.info().bytes < 2_000_000


def test_after_compact_removed_text_is_gone_even_from_the_dictionary(index):
    secret = "the password is quartzwombat. " * 3000
    build([*filler(3000), Document("secret", "", secret)], index)

    def remains():
        store = Store.open(index)
        with store.reading() as transaction:
            numbers = {
                int(bytes(key[:10]))
                for key in transaction.cursor().iternext(values=False)
                if b"/dictionary/" in bytes(key)
            }
            kept = [unpack(read_whole(transaction, stream_name(number, "dictionary"))) for number in numbers]
        store.close()
        return b"quartzwombat" in b"".join([index.read_bytes(), *kept])

    edgeqa_index.remove(index, ["secret"])
    assert remains()
    index.chmod(0o640)
    edgeqa_index.compact(index)
    assert not remains()
    assert index.stat().st_mode & 0o777 == 0o640


def test_another_language_or_pruning_rebuilds_the_index_from_its_text(folder, index):
    build([write_files(folder, {"a.txt": "Die Häuser"})], index)
    assert index.stat().st_mode & 0o077 == 0
    assert found(index, "haus") == []
    build(None, index, language="german", prune="small")
    build(None, index)
    assert found(index, "haus") == ["notes/a.txt"]


def test_a_build_reports_progress_prints_nothing_and_can_be_cancelled(folder, index, capfd):
    reports, cancel = [], threading.Event()
    build([write_files(folder, {"a.txt": "apple", "b.md": "banana"})], index, progress=reports.append)
    assert reports[-1] == edgeqa_index.Progress(11, 11, 2)
    with pytest.raises(edgeqa.CancelledError):
        build(filler(50), index, progress=lambda _: cancel.set(), cancel=cancel)
    with edgeqa.open(index) as library:
        assert library.info().documents == 2
    assert capfd.readouterr() == ("", "")
