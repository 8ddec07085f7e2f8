"""`edgeqa bench stages`: where the time of a `balanced` question goes."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import edgeqa
from edgeqa.cores import usable_cores
from edgeqa.model import loaded
from edgeqa.model.onnx_runtime import onnxruntime  # type: ignore[attr-defined]
from edgeqa.model.pieces import Pieces
from edgeqa_benchmarks.question_sets import timing_questions
from edgeqa_benchmarks.tables import Rows
from edgeqa_benchmarks.workspace import Workspace

Stretch = tuple[float, float]

_RANKER, _READER = "ranker, in ONNX Runtime", "reader, in ONNX Runtime"
_REST = "blending, checks and threads"


def bench_stages(workspace: Workspace, model: Path | None) -> dict[str, Rows]:
    """A moment counts for the first stage that some thread is in, so the shares add up to the wall time."""
    questions = timing_questions(workspace.data)
    rows: Rows = {}
    for threads in sorted({1, usable_cores()}):
        with edgeqa.open(workspace.built("default"), model=model, device="cpu", threads=threads) as library:
            library.ask("What warms it up?")
            seconds = _seconds_by_stage(library, questions)
        label, whole = f"{threads} thread{'s' * (threads > 1)}", sum(seconds.values())
        totals = {"all in ONNX Runtime": seconds[_RANKER] + seconds[_READER], "whole question": whole}
        for stage, spent in (seconds | totals).items():
            rows.setdefault(stage, {})[f"mean ms, {label}"] = 1000 * spent / len(questions)
            rows[stage][f"%, {label}"] = 100 * spent / whole
    return {"A balanced question": rows}


def _seconds_by_stage(library: edgeqa.Library, questions: list[str]) -> dict[str, float]:
    stretches: dict[str, list[Stretch]] = {_READER: [], _RANKER: [], "search": [], "tokenising": [], "decoding": []}

    def watch(owner: Any, name: str, stage: str | Callable[..., str]) -> Any:
        original = getattr(owner, name)

        def watched(*arguments: Any) -> Any:
            started, result = time.perf_counter(), original(*arguments)
            stretches[stage(*arguments) if callable(stage) else stage].append((started, time.perf_counter()))
            return result

        return patch.object(owner, name, watched)

    watchers = [
        watch(onnxruntime.InferenceSession, "run", lambda _, outputs, __: _READER if "span" in outputs else _RANKER),
        watch(edgeqa.Library, "retrieve", "search"),
        watch(loaded, "window_spans", "decoding"),
        *(watch(Pieces, name, "tokenising") for name in ("question", "opening", "windows")),
    ]
    with ExitStack() as stack:
        for watcher in watchers:
            stack.enter_context(watcher)
        started = time.perf_counter()
        for question in questions:
            library.ask(question)
        stretches[_REST] = [(started, time.perf_counter())]
    seconds: dict[str, float] = {}
    so_far: list[Stretch] = []
    for stage, own in stretches.items():
        so_far += own
        seconds[stage] = _covered(so_far) - sum(seconds.values())
    return seconds


def _covered(stretches: list[Stretch]) -> float:
    total = reached = 0.0
    for start, end in sorted(stretches):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total
