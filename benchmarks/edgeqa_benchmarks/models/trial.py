"""One variant's turn in one round. It is a process of its own, and imports no more than a user's program would."""

import json
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import edgeqa
from edgeqa.presets import PRESETS
from edgeqa_benchmarks.attempts import or_nothing, timed

_WARM_UP = ("When did the mill open?", "The mill opened in 1871, and its wheel is made of oak. " * 8)
_WARM_UPS = 3


class Job(NamedTuple):
    folder: str
    in_torch: str  # the model to run in PyTorch instead, if any
    device: str
    threads: int
    preset: str
    library: str  # an index; without one, each question is read against its own text
    questions: list[tuple[str, str]]


def _measure(job: Job, stack: ExitStack) -> dict[str, Any]:
    """Every other question is timed alone; the rest go side by side, for throughput."""
    if job.in_torch:
        from edgeqa_benchmarks.models.torch_reader import open_torch_reader

        reader = stack.enter_context(open_torch_reader(job.in_torch, Path(job.folder), job.device, job.threads))
    else:
        reader = stack.enter_context(edgeqa.Reader(job.folder, job.device, job.threads))
    library = stack.enter_context(edgeqa.open(job.library)) if job.library else None

    @or_nothing
    def guess(asked: tuple[str, str]) -> list[edgeqa.Answer]:
        if library:
            hits, depth = library.retrieve(asked[0], PRESETS[job.preset])
            return reader.answer(asked[0], hits, 1, depth, 0)
        return reader.read(*asked, preset=job.preset, min_confidence=0)

    def answer(asked: tuple[str, str]) -> tuple[str, bool]:
        """The best guess, and whether it passes the model's threshold."""
        found = guess(asked)
        return (found[0].text, found[0].confidence >= reader.calibration.threshold) if found else ("", False)

    answer(_WARM_UP)
    first_answer_at = time.time()
    for _ in range(_WARM_UPS):
        reader.read(*_WARM_UP)
        reader.workers.map(lambda _: reader.read(*_WARM_UP), range(job.threads))
    answers = [("", False)] * len(job.questions)
    answers[::2], milliseconds = zip(*(timed(answer, asked) for asked in job.questions[::2]), strict=True)
    answers[1::2], spent = timed(reader.workers.map, answer, job.questions[1::2])
    together = {"together": len(answers) // 2, "together_seconds": spent / 1000}
    return {"answers": answers, "milliseconds": milliseconds, "first_answer_at": first_answer_at} | together


def main(path: Path) -> None:
    """Replaces the job in the file by its outcome."""
    try:
        with ExitStack() as stack:
            outcome = _measure(Job(*json.loads(path.read_bytes())), stack)
    except edgeqa.EdgeQAError as error:
        outcome = {"problem": str(error)}
    path.write_text(json.dumps(outcome))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
