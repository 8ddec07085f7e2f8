import os
import random
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import edgeqa
import edgeqa_index
from edgeqa import Document, IndexFileError
from edgeqa_index import build, pipeline, writer
from making import WORDS, filler, found, json_lines, python, write_files

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals, limits or users")
KILLED = """
import os, signal, sys, threading
import edgeqa_index
from edgeqa.index.store import Store
from edgeqa_index import pipeline

pipeline.SEGMENT_PASSAGES, pipeline.BATCH_CHARACTERS = 150, 20_000
left, delay, write = int(sys.argv[3]), float(sys.argv[4]), Store.write

def dying(*arguments, **options):
    global left
    if (left := left - 1) == 0:
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL)).start()
    write(*arguments, **options)

Store.write = dying
edgeqa_index.build([sys.argv[1]], sys.argv[2])
edgeqa_index.compact(sys.argv[2])
os._exit(0)
"""


def records(documents):
    return json_lines(*map(vars, documents))


def contents(index):
    with edgeqa.open(index) as library:
        return {(hit.document_id, hit.passage) for hit in library.search(" ".join(WORDS[:30]), 10_000)}


@posix
def test_a_kill_at_any_point_leaves_the_old_index_or_the_new_one(folder, index, tmp_path):
    build([write_files(folder, {"a.jsonl": records(filler(200))})], base := tmp_path / "base.eqa")
    build(
        [write_files(folder, {"a.jsonl": records(filler(120) + filler(200, seed=1))})], final := tmp_path / "final.eqa"
    )
    states, seen, rng = [contents(base), contents(final)], set(), random.Random(0)
    for writes in count(1):
        for leftover in tmp_path.glob("test.eqa*"):
            leftover.unlink()
        shutil.copy(base, index)
        result = python(KILLED, folder, index, writes, rng.random() * 0.005)
        assert result.returncode in (0, -signal.SIGKILL), result.stderr
        assert edgeqa_index.verify(index) == []
        seen.add(states.index(contents(index)))
        build([folder], index)
        assert contents(index) == states[1]
        if result.returncode == 0:
            break
    assert seen == {0, 1}


@pytest.mark.parametrize("existing", [False, True])
def test_an_interrupted_build_resumes_from_its_finished_segments(index, tmp_path, monkeypatch, existing):
    monkeypatch.setattr(pipeline, "SEGMENT_PASSAGES", 100)
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 10_000)
    monkeypatch.setattr(pipeline, "SAMPLE_CHARACTERS", 10_000)
    monkeypatch.setattr("edgeqa_index.fragments.LONGEST", 2000)
    documents, batched, make_batch = filler(100, sentences=120), set(), pipeline.make_batch
    if existing:
        build(documents[:1], index)

    def interrupted():
        yield from documents[:80]
        raise KeyboardInterrupt

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            build(interrupted(), index)
    assert len(found(index, WORDS[0])) == 1 if existing else not index.exists()
    monkeypatch.setattr("edgeqa_index.building.merged", lambda _, segments, __: segments)
    monkeypatch.setattr(
        pipeline,
        "make_batch",
        lambda group, *rest: batched.update(f.place.document_id for f in group) or make_batch(group, *rest),
    )
    report = build(documents, index)
    assert len(batched) < 50
    assert report.passages == build(documents, tmp_path / "fresh.eqa").passages
    assert contents(index) == contents(tmp_path / "fresh.eqa")
    assert not list(tmp_path.glob("*draft*"))


@posix
@pytest.mark.parametrize("room", [10_000, 300_000, 1_200_000])
def test_a_full_disk_leaves_the_old_index(folder, index, room):
    build([Document("old", "", "apple")], index)
    write_files(folder, {"a.jsonl": records(filler(5000))})
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({index.stat().st_size + room},) * 2)"
    result = python(f"{limit}; from edgeqa.cli.main import main; main()", "index", folder, "-o", index)
    assert (result.returncode, "Error: cannot write" in result.stderr) == (1, True), result.stderr
    assert (edgeqa_index.verify(index), found(index, f"apple {WORDS[0]}")) == ([], ["old"])
    assert build([folder], index).documents == 5001


def test_a_failed_build_leaves_the_index_as_it_was_or_makes_none(cli, folder, index, tmp_path):
    write_files(folder, {"bad.jsonl": records(filler(3)) + '{"text": oops}\n', "good.txt": "apple"})
    assert "bad.jsonl: line 4 is not valid JSON" in cli("index", folder / "bad.jsonl", "-o", index, status=1).stderr
    assert [path.name for path in tmp_path.glob("test.eqa*")] == ["test.eqa-writer"]
    cli("index", folder / "good.txt", "-o", index)
    before = index.read_bytes()
    cli("index", folder, "-o", index, "--strict", status=1)
    assert index.read_bytes() == before


def test_readers_in_this_process_keep_answering_through_updates_and_compaction(index):
    build([Document("kept", "", "apple"), *filler(50)], index)
    done = threading.Event()

    def read():
        with edgeqa.open(index) as library:
            while not done.wait(0.001):
                assert [hit.document_id for hit in library.search("apple")] == ["kept"]
            return library.info().documents

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for seed in range(1, 6):
                build(filler(50, seed), index)
                edgeqa_index.compact(index)
        finally:
            done.set()
    assert [reader.result() for reader in readers] == [301, 301]


def test_a_reader_follows_another_process_that_grows_replaces_and_rebuilds_the_file(folder, index):
    build([Document("first", "", "apple")], index)
    update = "import sys, edgeqa_index as e; e.build([sys.argv[1]], sys.argv[2]); "
    with edgeqa.open(index) as library:
        for step, after in enumerate(
            ["", "e.compact(sys.argv[2])", "e.compact(sys.argv[2]); e.compact(sys.argv[2])", ""], 1
        ):
            write_files(folder, {f"{step}.jsonl": records(filler(300, step))})
            assert python(update + after, folder, index).stderr == ""
            assert library.info().documents == 1 + 300 * step
        index.unlink()
        with pytest.raises(IndexFileError, match="does not exist"):
            library.search("apple")
        assert python(update, folder / "1.jsonl", index).stderr == ""
        assert library.info().documents == 300


def test_a_second_writer_waits_and_then_is_told(index, monkeypatch):
    build(filler(1), index)
    with ThreadPoolExecutor(1) as pool:
        with writer.writer_lock(index):
            waiting = pool.submit(build, filler(1, seed=1), index)
        assert waiting.result().documents == 2
        monkeypatch.setattr(writer, "WAIT_SECONDS", 0.1)
        with writer.writer_lock(index), pytest.raises(IndexFileError, match="being updated by another"):
            pool.submit(edgeqa_index.compact, index).result()


@posix
def test_an_index_opens_from_a_folder_that_cannot_be_written(demo_index, folder):
    shutil.copyfile(demo_index, folder / "a.eqa")
    folder.chmod(0o555)
    code = """
import os, sys, pathlib, edgeqa, edgeqa_index
edgeqa.open(sys.argv[1]), edgeqa_index.verify(sys.argv[1])  # imports all, while the code can still be read
pathlib.Path.resolve = lambda path: path  # the test's own folders are closed to other users
if os.getuid() == 0:
    os.setuid(65534)
print(edgeqa.open("a.eqa").search("penicillin")[0].title, edgeqa_index.verify("a.eqa"))"""
    result = python(code, demo_index, cwd=folder)
    folder.chmod(0o755)
    assert result.stdout == "Penicillin []\n", result.stderr
    assert list(folder.iterdir()) == [folder / "a.eqa"]


def test_damage_gives_an_error_or_the_right_result_and_verify_survives_it(index, tmp_path):
    build(filler(400), index)
    edgeqa_index.compact(index)
    whole, expected, rng, caught = index.read_bytes(), contents(index), random.Random(0), 0
    for trial in range(120):
        damaged = bytearray(whole)
        # Every other time it hits the start of a page, where LMDB's own structure is.
        at = rng.randrange(len(whole)) if trial % 2 else rng.randrange(len(whole) // 4096) * 4096 + rng.randrange(150)
        damaged[at : at + 8] = rng.randbytes(8)
        (copy := tmp_path / f"{trial}.eqa").write_bytes(damaged)
        problems = edgeqa_index.verify(copy)
        try:
            assert contents(copy) == expected
        except IndexFileError:
            assert problems
        caught += bool(problems)
    assert caught > 60


def test_the_verify_command_tells_sound_from_damaged(cli, index):
    build(filler(400), index)
    assert "is sound" in cli("verify", index).output
    os.truncate(index, index.stat().st_size // 2)
    assert "is damaged" in cli("verify", index, status=1).stderr
