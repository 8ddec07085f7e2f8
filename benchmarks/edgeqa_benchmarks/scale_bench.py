"""`edgeqa bench scale`: many times the corpus, awkward shapes of input, and updates."""

import shutil
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import edgeqa
from edgeqa_benchmarks import generated
from edgeqa_benchmarks.attempts import timed
from edgeqa_benchmarks.measuring import megabytes_on_disk, run
from edgeqa_benchmarks.question_sets import timing_questions
from edgeqa_benchmarks.workspace import EDGEQA, Workspace


def bench_scale(workspace: Workspace, times: int, files: int, crates: int) -> dict[str, Any]:
    corpus = workspace.corpus()
    questions = timing_questions(workspace.data)
    with tempfile.TemporaryDirectory(dir=workspace.folder) as name:
        scratch = Path(name)
        generated.write_multiple(corpus, scratch / "multiple", times)
        generated.write_one_text(corpus, scratch / "one.txt")
        generated.write_crates(scratch / "crates.jsonl", crates)
        generated.write_many_files(corpus, scratch / "files", files, ".txt", "{text:.3000}")
        sources = {
            "the corpus": corpus,
            f"{times} times the corpus": scratch / "multiple",
            "the corpus as one text file": scratch / "one.txt",
            f"{crates:,} one-line records": scratch / "crates.jsonl",
            f"{files:,} text files": scratch / "files",
        }
        indexes = [scratch / f"{number}.eqa" for number in range(len(sources))]
        builds = {label: _build(source, index) for (label, source), index in zip(sources.items(), indexes, strict=True)}
        shutil.rmtree(scratch / "multiple")
        for row, index in zip(builds.values(), indexes[:2], strict=False):
            with edgeqa.open(index) as library:
                library.ask("What warms it up?")
                row["ask ms"] = median(timed(library.ask, question)[1] for question in questions)
        (new := scratch / "new.txt").write_text("The mill opened in 1871.")
        commands: dict[str, list[str | Path]] = {
            "add one document to the corpus": ["index", new, "-o", indexes[0]],
            f"add one document to {times} times the corpus": ["index", new, "-o", indexes[1]],
            "remove it from the corpus": ["remove", indexes[0], new.name],
            f"run again on {files:,} unchanged files": ["index", "-o", indexes[4]],
            "verify the corpus": ["verify", indexes[0]],
        }
        updates = {label: {"seconds": run([*EDGEQA, *command]).seconds} for label, command in commands.items()}
        return {"Builds": builds, "Whole commands": updates, "Crates": _ask_crates(indexes[3], crates)}


def _build(source: Path, index: Path) -> dict[str, float]:
    built = run([*EDGEQA, "index", source, "-o", index])
    sizes = {"input MB": megabytes_on_disk(source), "index MB": megabytes_on_disk(index)}
    return sizes | {"build s": built.seconds, "build MB": built.megabytes}


def _ask_crates(index: Path, crates: int) -> dict[str, dict[str, int]]:
    asked = [*range(0, min(crates, 100), 2), *range(0, crates, max(1, crates // 50))]
    with edgeqa.open(index) as library:
        answers = library.ask_many([f"Where was crate {number} stored?" for number in asked], 1)
    right = sum(
        bool(found) and generated.crate_fact(number).endswith(f" {found[0].text}.")
        for number, found in zip(asked, answers, strict=True)
    )
    return {"the right shed": {"asked": len(asked), "right": right}}
