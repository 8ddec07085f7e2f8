"""`edgeqa bench peers`: our presets beside Haystack, on the same questions, in one run."""

import sys
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from tqdm import tqdm

import edgeqa
from edgeqa.presets import PRESETS
from edgeqa_benchmarks.attempts import timed
from edgeqa_benchmarks.haystack_peer import open_haystack
from edgeqa_benchmarks.measuring import mean_with_interval, run
from edgeqa_benchmarks.question_sets import five_sets
from edgeqa_benchmarks.scoring import best_text, calibration_error
from edgeqa_benchmarks.workspace import EDGEQA, Workspace
from edgeqa_export.answers import exact_match

PEER = "Haystack"
_WARM_UP = "Who wrote The Old Man and the Sea?"
_COLD_RUNS = 3


def bench_answers(workspace: Workspace, limit: int, timed_count: int, model: Path | None) -> dict[str, Any]:
    """Times are medians over the same `timed_count` questions, which every system answers afresh."""
    sets = five_sets(workspace.data, limit)
    examples = [example for examples in sets.values() for example in examples]
    questions = [example.question for example in examples]
    clocked = np.unique(np.linspace(0, len(questions) - 1, timed_count).astype(int))
    index, bm25s = workspace.built("default"), workspace.built("bm25s")
    starts = _cold_starts(index, bm25s, model)

    texts, times, errors = {}, {}, {}
    for preset in PRESETS:
        with edgeqa.open(index, model=model, device="cpu") as library:  # afresh, so that no cache knows the questions

            def ask(question: str, preset: str = preset, library: edgeqa.Library = library) -> list[edgeqa.Answer]:
                return library.ask(question, 1, preset=preset, min_confidence=0)

            ask(_WARM_UP)
            answers, spent = zip(*(timed(ask, q) for q in tqdm(questions, preset, disable=None)), strict=True)
        texts[preset], times[preset] = list(map(best_text, answers)), np.array(spent)[clocked]
        right = np.array(list(map(exact_match, texts[preset], examples)))
        errors[preset] = calibration_error(np.array([found[0].confidence if found else 0 for found in answers]), right)
    peer = open_haystack(bm25s)
    peer(_WARM_UP)
    times[PEER] = np.array([timed(peer, questions[i])[1] for i in tqdm(clocked, PEER, disable=None)])
    texts[PEER] = workspace.cached_answers("haystack", peer, questions)

    ends = np.cumsum([len(examples) for examples in sets.values()])[:-1]
    marks = {
        name: np.split(100.0 * np.array(list(map(exact_match, found, examples))), ends) for name, found in texts.items()
    }
    summary: dict[str, dict[str, Any]] = {}
    differences: dict[str, dict[str, Any]] = {}
    for name in (PEER, *PRESETS):
        summary[name] = {"median ms": float(np.median(times[name])), "p95 ms": float(np.percentile(times[name], 95))}
        summary[name]["times faster"] = float(np.median(times[PEER]) / np.median(times[name]))
        summary[name]["mean EM"] = float(np.mean([scores.mean() for scores in marks[name]]))
        summary[name] |= {label: float(scores.mean()) for label, scores in zip(sets, marks[name], strict=True)}
        if name != PEER:
            summary[name]["calibration error"] = errors[name]
            paired = [ours - theirs for ours, theirs in zip(marks[name], marks[PEER], strict=True)]
            differences[name] = {"mean": mean_with_interval(paired)}
            differences[name] |= {label: mean_with_interval([gap]) for label, gap in zip(sets, paired, strict=True)}
    return {
        "Answers": summary,
        "Exact match less the peer's, with paired 95% intervals": differences,
        "Cold start": starts,
    }


def _cold_starts(index: Path, bm25s: Path, model: Path | None) -> dict[str, dict[str, float]]:
    commands: dict[str, list[str | Path]] = {
        f"{PEER}: ready, nothing asked": [sys.executable, "-m", "edgeqa_benchmarks.haystack_peer", bm25s],
        "edgeqa ask: answered": [*EDGEQA, "ask", index, _WARM_UP, *(["--model", str(model)] if model else [])],
    }
    rows = {}
    for name, command in commands.items():
        runs = [run(command) for _ in range(_COLD_RUNS)]
        rows[name] = {
            "seconds": median(r.seconds for r in runs),
            "resident MB": max(r.resident_megabytes for r in runs),
        }
    return rows
