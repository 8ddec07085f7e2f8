"""`edgeqa bench interfaces`: each feature through Python, the command line and HTTP, on a small and a large input."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import edgeqa
import edgeqa_index
from edgeqa_benchmarks.attempts import timed
from edgeqa_benchmarks.format_bench import samples
from edgeqa_benchmarks.generated import write_formats, write_many_files
from edgeqa_benchmarks.measuring import megabytes_on_disk
from edgeqa_benchmarks.question_sets import FIVE_SETS
from edgeqa_benchmarks.serving import get, served
from edgeqa_benchmarks.tables import Rows
from edgeqa_benchmarks.workspace import EDGEQA, Workspace
from edgeqa_export.datasets import load_examples

Times = dict[str, dict[str, float]]  # milliseconds by feature and by interface

PYTHON, COMMAND, HTTP = "Python", "command", "HTTP"
_QUESTIONS = 60
_REPEATS = 3  # of a whole command that changes nothing
_TOP = 5


def bench_interfaces(workspace: Workspace, files: int, large_model: str) -> dict[str, Rows]:
    """The inputs are folders of Markdown, and NQ-open's questions, on which nothing is tuned."""
    asked = load_examples(workspace.data / "qa" / FIVE_SETS["NQ-open"], 2 * _QUESTIONS)
    questions = [example.question for example in asked]
    rows: Rows = {}
    inputs: Rows = {}
    for size, (count, pick) in {"small": (max(2, files // 500), 0), "large": (files, -1)}.items():
        with tempfile.TemporaryDirectory(dir=workspace.folder) as name:
            scratch = Path(name)
            write_many_files(workspace.corpus(), notes := scratch / "notes", count, ".md", "# {title}\n\n{text}\n")
            write_formats(workspace.corpus(), made := scratch / "formats", max(2, count // 5))
            formats = {suffix: paths[pick] for suffix, paths in samples(workspace.data, made).items()}
            text = (made / "a.txt").read_text(encoding="utf-8")
            times = _maintaining(notes, scratch) | _asking(scratch / f"{PYTHON}.eqa", questions, text)
            times |= _indexing_each(formats, scratch)
            for label, path in ({"the folder": notes} | formats).items():
                inputs.setdefault(label, {})[size] = megabytes_on_disk(path)
        for feature, by_interface in times.items():
            rows.setdefault(feature, {}).update({f"{size}: {way}": spent for way, spent in by_interface.items()})
    rows["export to int8"] = _exporting({"small": "shipped", "large": large_model}, workspace.folder)
    bare = {
        "python, doing nothing": [sys.executable, "-c", "pass"],
        "import edgeqa": [sys.executable, "-c", "import edgeqa"],
        "edgeqa --help": [*EDGEQA, "--help"],
    }
    starts = {label: {"ms": _repeated(partial(_process, *command))} for label, command in bare.items()}
    columns = [f"{size}: {way}" for size in ("small", "large") for way in (PYTHON, COMMAND, HTTP)]
    rows = {feature: {column: row.get(column, "") for column in columns} for feature, row in rows.items()}
    return {"Milliseconds": rows, "Input MB": inputs, "Start-up": starts}


def _process(*command: str | Path, input: str = "") -> None:
    subprocess.run(command, input=input.encode(), capture_output=True, check=True)


def _command(*arguments: str | Path, input: str = "") -> None:
    _process(*EDGEQA, *arguments, input=input)


def _repeated(work: Callable[[], object]) -> float:
    return median(timed(work)[1] for _ in range(_REPEATS))


def _both(in_python: Callable[[], object], *arguments: str | Path) -> dict[str, float]:
    return {PYTHON: timed(in_python)[1], COMMAND: timed(_command, *arguments)[1]}


def _maintaining(notes: Path, scratch: Path) -> Times:
    """Each interface has an index of its own."""
    ours, theirs = scratch / f"{PYTHON}.eqa", scratch / f"{COMMAND}.eqa"
    building = partial(_both, partial(edgeqa_index.build, [notes], ours), "index", notes, "-o", theirs)
    times = {"build": building()}
    (notes / "0" / "0.md").write_text("# The mill\n\nThe mill opened in 1871.\n")
    return times | {
        "update one file": building(),
        "remove one file": _both(
            partial(edgeqa_index.remove, ours, ["notes/1/1.md"]), "remove", theirs, "notes/1/1.md"
        ),
        "compact": _both(partial(edgeqa_index.compact, ours), "compact", theirs),
        "verify": _both(partial(edgeqa_index.verify, ours), "verify", theirs),
        "bundle": _both(partial(edgeqa_index.bundle, ours, scratch / "a"), "bundle", theirs, "-o", scratch / "b"),
    }


def _asking(index: Path, questions: list[str], text: str) -> Times:
    """No open library is given a question twice, so that its caches hold only what a user's would."""
    searched, asked = questions[::2], questions[1::2] or questions

    def each(work: Callable[[str], object], given: list[str]) -> float:
        return median(timed(work, question)[1] for question in given)

    def in_python(given: list[str]) -> None:
        with edgeqa.open(index) as library:
            library.ask_many(given) if len(given) > 1 else library.ask(given[0])

    def over_http(given: list[str]) -> None:
        with served(index) as (address, _), closing(HTTPConnection(address)) as connection:
            for question in given:
                get(connection, "ask", q=question)

    times = {
        label: {
            PYTHON: _repeated(partial(in_python, given)),
            COMMAND: _repeated(partial(_command, "ask", index, input="\n".join(given))),
            HTTP: _repeated(partial(over_http, given)),
        }
        for label, given in {"start, ask once and stop": asked[:1], f"the same, {len(asked)} questions": asked}.items()
    }
    with edgeqa.open(index) as library, served(index) as (address, _), closing(HTTPConnection(address)) as connection:
        times["search"] = {
            PYTHON: each(lambda question: library.search(question, _TOP), searched),
            COMMAND: _repeated(partial(_command, "search", index, searched[0])),
            HTTP: each(lambda question: get(connection, "search", q=question, top=_TOP), searched),
        }
        times["ask"] = {PYTHON: each(library.ask, asked), HTTP: each(lambda q: get(connection, "ask", q=q), asked)}
        read = partial(library.reader.read, text=text)
        times["read the .txt, with no index"] = {PYTHON: each(read, searched[:_REPEATS])}
    return times


def _indexing_each(formats: dict[str, Path], scratch: Path) -> Times:
    return {
        f"index the {suffix}": _both(
            partial(edgeqa_index.build, [path], scratch / f"a{suffix}.eqa"), "index", path, "-o", scratch / f"b{suffix}"
        )
        for suffix, path in formats.items()
    }


def _exporting(models: dict[str, str], folder: Path) -> dict[str, float]:
    from edgeqa_export.exporting import export  # last, since torch's objects would slow every garbage collection

    with tempfile.TemporaryDirectory(dir=folder) as name:
        return {
            f"{size}: {way}": spent
            for size, model in models.items()
            for way, spent in _both(
                partial(export, model, Path(name, "a")), "export", model, "-o", Path(name, "b")
            ).items()
        }
