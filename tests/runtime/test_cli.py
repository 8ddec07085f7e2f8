import json
import os
import shutil
import subprocess
import sys

import lmdb
import pytest

from edgeqa.index import manifest
from edgeqa.model.manifest import MANIFEST_FILE, SHIPPED_MODEL
from making import python, write_files

QUESTION = "Who discovered penicillin?"


def test_ask_marks_the_answer_in_its_sentence_with_source_and_confidence(cli, demo_index):
    output = cli("ask", demo_index, QUESTION).output
    assert output.startswith("Alexander Fleming  (confidence ")
    assert "\n  [Alexander Fleming] discovered it in 1928" in output
    assert "articles/Penicillin.md" in output
    assert cli("ask", demo_index, "zorblat").output == "No answer found.\n"


def test_a_pipe_gives_one_line_of_json_a_question_even_for_one_that_fails(cli, demo_index):
    result = cli("ask", demo_index, "--json", input=f"\ufeff{QUESTION}\r\n\n{'word ' * 300}\nzorblat", status=1)
    first, long, last = map(json.loads, result.stdout.splitlines())
    assert (first["question"], first["answers"][0]["text"]) == (QUESTION, "Alexander Fleming")
    assert "limit" in long["error"]
    assert last == {"question": "zorblat", "answers": []}


def test_a_program_can_ask_and_wait_for_each_answer(demo_index):
    command = [sys.executable, "-m", "edgeqa", "ask", demo_index, "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for _ in range(2):
            print(QUESTION, file=process.stdin, flush=True)
            assert "Fleming" in process.stdout.readline()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_the_prompt_remembers_questions_and_writes_no_history_file(demo_index, folder):
    import pty

    ours, theirs = pty.openpty()
    environment = os.environ | {"HOME": str(folder), "TERM": "xterm"}
    command = [sys.executable, "-m", "edgeqa", "ask", demo_index]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        for typed, expected in ((b"", b"Ctrl-D"), (QUESTION.encode() + b"\n", b"Fleming"), (b"\x1b[A\n", b"Fleming")):
            os.write(ours, typed)
            shown = b""
            while expected not in shown or not shown.endswith(b"? "):
                shown += os.read(ours, 4096)
        os.write(ours, b"\x04")
        assert process.wait(30) == 0
    os.close(ours)
    assert not any(folder.iterdir())


def test_no_control_sequence_from_a_document_gets_through(cli, folder, index):
    evil = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e"
    record = {"id": evil, "title": evil, "text": f"The mill {evil} opened in 1871."}
    cli("index", write_files(folder, {"a.jsonl": json.dumps(record), "b\x1b[2J.png": "x"}), "-o", index)
    plain = {"color": True, "env": {"NO_COLOR": "1"}}
    for arguments in (["ask", index, "When did the mill open?", "--min-confidence", 0], ["search", index, "mill"]):
        assert "\x1b[1m" in cli(*arguments, color=True, env={"NO_COLOR": ""}).output
        for output in (cli(*arguments, **plain).output, cli(*arguments, "--json", **plain).output):
            assert "1871" in output
            assert not set(output) & set("\x1b\x07\x9b\u202e")
    assert "\x1b" not in cli("index", folder, "-o", index, **plain).output


def test_search_and_info_describe_the_index(cli, demo_index):
    hits = json.loads(cli("search", demo_index, "suez", "canal", "--top", 1, "--json").output)["hits"]
    assert [hit["title"] for hit in hits] == ["Suez Canal"]
    assert "documents  8" in cli("info", demo_index).output
    assert json.loads(cli("info", demo_index, "--json").output)["sources"][0]["name"] == "articles"


def test_a_missing_foreign_or_truncated_index_is_named_and_left_alone(cli, demo_index, folder):
    whole = demo_index.read_bytes()
    write_files(
        folder,
        {"text": "Just some text, and quite long enough.", "empty": "", "cut": whole[:-5000], "stub": whole[:100]},
    )
    with (
        lmdb.open(str(folder / "other"), subdir=False, lock=False, lib_version=0) as other,
        other.begin(write=True) as change,
    ):
        change.put(b"key", b"value")
    causes = {
        "absent": "does not exist",
        "text": "not an edgeqa index",
        "empty": "not an edgeqa index",
        "cut": "truncated",
        "stub": "truncated",
        "other": "not an edgeqa index",
        "": "is a folder",
    }
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for name, cause in causes.items():
        assert cause in cli("ask", folder / name, QUESTION, status=1).stderr
    for path, content in before.items():
        assert causes[path.name] in cli("index", folder / "text", "-o", path, status=1).stderr
        assert path.read_bytes() == content
    assert not (folder / "text-lock").exists()


def test_a_newer_index_asks_for_an_upgrade(cli, folder, index, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(manifest, "FORMAT_VERSION", 99)
        cli("index", write_files(folder, {"a.txt": "Text."}), "-o", index)
    assert "newer edgeqa (format 99" in cli("info", index, status=1).stderr
    assert "newer edgeqa" in cli("index", folder, "-o", index, status=1).stderr


def test_a_missing_foreign_truncated_or_newer_model_is_named(cli, demo_index, folder):
    def error(model):
        return cli("ask", demo_index, QUESTION, "--model", model, status=1).stderr

    assert "does not exist" in error(folder / "absent")
    assert "not an edgeqa model" in error(folder)
    model = shutil.copytree(SHIPPED_MODEL, folder / "model")
    os.truncate(model / "reader.weights", 1000)
    assert "reader.weights is truncated or damaged" in error(model)
    (model / MANIFEST_FILE).write_text('{"format": 99}')
    assert "newer edgeqa" in error(model)
    (model / MANIFEST_FILE).write_text('{"form')
    assert "is damaged" in error(model)


def test_cuda_that_cannot_run_is_an_error_with_the_way_out(cli, demo_index):
    from edgeqa.model.onnx_runtime import wants_cuda

    if wants_cuda("auto"):
        pytest.skip("onnxruntime-gpu is installed")
    assert "onnxruntime-gpu" in cli("ask", demo_index, QUESTION, "--device", "cuda", status=1).stderr


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("torch", ["train", "--recipe", "minilm", "--data", "x", "-o", "y"], "train"),
        ("onnx", ["export", "x", "-o", "y"], "train"),
        ("uvicorn", ["serve", "x"], "serve"),
        ("psutil", ["bench", "index", ".", "-o", "y"], "bench"),
    ],
)
def test_a_missing_extra_says_what_to_install(module, arguments, extra, folder):
    result = python(
        f"import sys; sys.modules['{module}'] = None; from edgeqa.cli.main import main; main()", *arguments, cwd=folder
    )
    assert result.returncode == 1
    assert f'pip install ".[{extra}]"' in result.stderr
    assert "Traceback" not in result.stderr


def test_help_and_import_load_nothing_heavy():
    code = "import sys, edgeqa, edgeqa_index; from edgeqa.cli.main import main; main(['--help'], standalone_mode=False)"
    result = python(f"{code}; print({{'numpy', 'onnxruntime', 'torch', 'lmdb'}} & set(sys.modules))")
    assert "bundle" in result.stdout
    assert result.stdout.endswith("set()\n")


def test_the_shell_completes_commands_and_choices(cli):
    def completions(line):
        asked = {"_EDGEQA_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return cli(env=asked, prog_name="edgeqa").output.split()

    assert completions("edgeqa ind") == ["plain,index"]
    assert completions("edgeqa ask x --preset b") == ["plain,balanced"]
