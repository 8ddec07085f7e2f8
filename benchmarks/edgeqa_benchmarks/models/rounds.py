"""Running the variants in turn, round after round, so that a machine's changing load falls on all alike."""

import json
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from edgeqa.errors import EdgeQAError
from edgeqa_benchmarks.measuring import run
from edgeqa_benchmarks.models import trial
from edgeqa_benchmarks.models.variants import PYTORCH, Variant
from edgeqa_export.datasets import Example


@dataclass
class Outcome:
    answers: list[tuple[str, bool]]  # for each question, the best guess and whether it passes the threshold
    problem: str
    milliseconds: list[float] = field(default_factory=list)
    together: int = 0  # questions that were answered side by side
    together_seconds: float = 0
    cold_starts: list[float] = field(default_factory=list)
    peak_megabytes: float = 0


def run_rounds(
    variants: list[Variant], examples: list[Example], index: Path | None, rounds: int, scratch: Path
) -> dict[Variant, Outcome]:
    """Each round has its own share of the questions, so that none is asked twice."""
    questions = [(example.question, "" if index else example.contexts[0].text) for example in examples]
    outcomes = {variant: Outcome([("", False)] * len(questions), variant.form.problem) for variant in variants}
    rounds = max(1, min(rounds, len(questions) // 2))
    turns = [(number, variant) for number in range(rounds) for variant in variants[:: -1 if number % 2 else 1]]
    for number, variant in tqdm(turns, "measuring", disable=None):
        outcome, form, share = outcomes[variant], variant.form, slice(number, None, rounds)
        if outcome.problem:
            continue
        in_torch = form.source if form.precision == PYTORCH else ""
        settings = (variant.device, variant.threads, variant.preset, str(index or ""))
        job = trial.Job(str(form.folder), in_torch, *settings, questions[share])
        (path := scratch / "trial.json").write_text(json.dumps(job))
        started = time.time()
        try:
            peak = run([sys.executable, "-m", trial.__name__, path]).resident_megabytes
        except EdgeQAError as error:
            outcome.problem = f"its process failed: {str(error).strip().splitlines()[-1]}"
            continue
        found = json.loads(path.read_bytes())
        outcome.problem = found.get("problem", "")
        if not outcome.problem:
            outcome.answers[share] = map(tuple, found["answers"])
            outcome.milliseconds += found["milliseconds"]
            outcome.together += found["together"]
            outcome.together_seconds += found["together_seconds"]
            outcome.cold_starts.append(found["first_answer_at"] - started)
            outcome.peak_megabytes = max(outcome.peak_megabytes, peak)
    return outcomes
