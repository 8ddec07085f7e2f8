import gzip
import json
import os
import sys
import time

import pytest

from edgeqa import InputError
from edgeqa_index import build, limits
from edgeqa_index.formats.base import Job, Parsed
from edgeqa_index.parser_pool import ParserPool
from making import found, pdf, python, stored, write_files, zipped


def reasons(report):
    return {problem.file.removeprefix("notes/"): problem.reason for problem in report.skipped}


def test_a_folder_as_it_is_gives_its_text_and_a_reason_for_each_other_file(cli, folder, index):
    text = "The café opens at nine."
    files = {"good.txt": text, "western.txt": text.encode("cp1252"), "wide.TXT": text.encode("utf-16"), "README": text}
    hidden = {".DS_Store": b"\0\1", ".git/config": text, "~$draft.docx": "x"}
    bad = {"scan.pdf": pdf([]), "empty.pdf": "", "locked.pdf": pdf(["x"], encrypt="key"), "cut.pdf": pdf(["x"])[:300]}
    bad |= {"fake.docx": "text", "old.doc": "x", "photo.jpg": "x", "program": bytes(range(256)) * 9}
    write_files(folder, files | hidden | bad | {"part.pdf": pdf(["Text."], []), "blank.txt": " \n"})
    report = build([folder], index)
    assert [stored(index, f"notes/{name}") for name in files] == [text] * 4
    expected = ["OCR", "empty", "encrypted", "damaged", "not a DOCX", "save it as DOCX", "does not read", "not text"]
    assert reasons(report).keys() == bad.keys()
    assert all(cause in reasons(report)[name] for name, cause in zip(bad, expected, strict=True))
    notes = {note.file: note.reason for note in report.notes}
    assert notes["notes/blank.txt"] == "it has no text"
    assert notes["notes/part.pdf"].startswith("1 of its 2 pages have no text")
    summary = cli("index", folder, "-o", index).output
    assert all(name in summary for name in [*bad, "part.pdf", "5 documents", "8 files skipped"])
    assert len(json.loads(cli("index", folder, "-o", index, "--json").output)["skipped"]) == 8


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names that are not UTF-8")
def test_links_loops_pipes_and_odd_names_do_no_harm(folder, index, tmp_path):
    odd = ["sp ace #1 100%.txt", "new\nline.txt", os.fsdecode(b"caf\xe9.md"), "図書館.txt"]
    write_files(tmp_path, {"outside/secret.txt": "banana"} | {f"notes/{name}": "apple" for name in odd})
    for name, target in {"loop": folder, "out": tmp_path / "outside", "self": folder / "self"}.items():
        (folder / name).symlink_to(target)
    (tmp_path / "outside" / "again").symlink_to(tmp_path / "outside")
    os.mkfifo(folder / "pipe.txt")
    assert reasons(build([folder], index)).keys() == {"loop", "out", "self", "pipe.txt"}
    assert (len(found(index, "apple")), found(index, "banana")) == (4, [])
    assert build([folder], index, follow_links=True).unchanged == 4
    assert found(index, "banana") == ["notes/out/secret.txt"]


def test_patterns_choose_files_and_are_remembered(cli, folder, index):
    write_files(folder, dict.fromkeys(["a.txt", "b.TXT", "c.md", "drafts/d.txt", "sub/drafts/e.txt"], "apple"))
    cli("index", folder, "-o", index, "--include", "*.txt", "--exclude", "drafts/")
    cli("index", folder, "-o", index)
    assert found(index, "apple") == ["notes/a.txt", "notes/b.TXT"]


def test_an_index_inside_its_own_source_is_not_indexed(folder):
    write_files(folder, {"a.txt": "apple"})
    for _ in range(2):
        assert build([folder], folder / "index").skipped == []


def test_a_folder_without_text_makes_no_index(folder, index):
    with pytest.raises(InputError, match=r"no text to index(.|\n)*a\.png"):
        build([write_files(folder, {"a.png": "x"})], index)
    assert not index.exists()


def test_a_missing_extra_is_reported_with_its_command_and_the_file_is_tried_again(folder, index):
    write_files(folder, {"a.txt": "apple", "b.pdf": pdf(["banana"])})
    without = "import sys; sys.frozen, sys.modules['pypdfium2'] = True, None; from edgeqa.cli.main import main; main()"
    assert 'pip install ".[docs]"' in python(without, "index", folder, "-o", index).stdout
    assert python(without, "index", folder / "b.pdf", "-o", index).returncode == 1
    assert build([folder], index).added == 1


def test_a_parser_that_hangs_or_crashes_costs_only_its_own_file(monkeypatch):
    pool = ParserPool(1)
    with monkeypatch.context() as impatient:
        impatient.setattr(limits, "PARSE_SECONDS", 1)
        assert "longer than the limit" in str(pool.submit(Job(time.sleep, (600,), 0)).result())
    assert "crashed" in str(pool.submit(Job(os._exit, (1,), 0)).result())
    assert pool.submit(Job(Parsed, ("title", []), 0)).result() == Parsed("title", [])
    work = [(time.sleep, (0.2,)), (Parsed, ("a", [])), (os._exit, (1,)), (Parsed, ("b", []))]
    futures = [pool.submit(Job(*job, 0)) for job in work]  # all but the first make one trip
    assert [isinstance(future.result(), Parsed) for future in futures[1:]] == [True, False, True]
    pool.close()


def test_a_script_without_a_main_guard_can_build(folder, index):
    script = f"import edgeqa_index\nprint(edgeqa_index.build([{str(folder / 'a.md')!r}], {str(index)!r}).documents)"
    write_files(folder, {"a.md": "apple", "script.py": script})
    assert (
        python("import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')", folder / "script.py").stdout
        == "1\n"
    )


def test_a_file_past_each_limit_is_refused_and_the_rest_are_indexed(folder, index):
    files = {
        "bomb.jsonl.gz": gzip.compress(b" " * (70 * limits.MB)),
        "bomb.docx": zipped({"word/document.xml": bytes(limits.UNPACKED_MARKUP_BYTES + 1)}),
        "deep.html": "<div>" * 6000,
        "deep.json": '{"a":' * 150 + "1" + "}" * 150,
        "/".join(["d"] * 101): None,
    }
    sizes = {"big.md": limits.MARKUP_BYTES, "big.pdf": limits.PACKAGE_BYTES, "big.json": limits.JSON_BYTES}
    write_files(folder, {name if content else f"{name}/a.txt": content or "x" for name, content in files.items()})
    for name, limit in sizes.items():
        write_files(folder, {name: "[\n" + " 1,\n" * 2_000_000})
        os.truncate(folder / name, limit + 1)
    report = build([write_files(folder, {"good.txt": "apple"})], index)
    assert {name for name, reason in reasons(report).items() if "limit" in reason} == {*files, *sizes}
    assert report.documents == 1


def test_the_limit_on_a_line_is_not_one_on_its_file(folder, index, monkeypatch):
    monkeypatch.setattr(limits, "JSON_BYTES", 18 * limits.MB)
    record, blank = '{"text": "apple"}\n', " " * limits.MB
    files = {"lines.jsonl": record + f"{blank}\n" * 40, "endless.jsonl": record + blank * 40}
    report = build([write_files(folder, files)], index)
    assert (report.documents, reasons(report)) == (
        1,
        {"endless.jsonl": "one of its lines is larger than the limit of 18 MB"},
    )
