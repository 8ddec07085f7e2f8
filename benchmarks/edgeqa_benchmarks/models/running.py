"""From the command's arguments to a finished report."""

import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from tqdm import tqdm

import edgeqa
import edgeqa_index
from edgeqa.cores import usable_cores
from edgeqa.presets import PRESETS
from edgeqa_benchmarks.models.comparison import compare
from edgeqa_benchmarks.models.report import Report
from edgeqa_benchmarks.models.rounds import run_rounds
from edgeqa_benchmarks.models.variants import Form, Variant, forms, short_names
from edgeqa_benchmarks.question_sets import DEMO_SET
from edgeqa_export.datasets import Example, load_examples
from edgeqa_index.demo import DEMO_FOLDER

_QUESTIONS, _QUICK_QUESTIONS = 600, 48
_ROUNDS, _QUICK_ROUNDS = 3, 2


@dataclass(frozen=True)
class Request:
    """What is empty has a default, which depends on `quick`."""

    models: tuple[str, ...]
    data: Path | None
    index: Path | None
    quick: bool
    precisions: tuple[str, ...]
    devices: tuple[str, ...]
    threads: tuple[int, ...]
    presets: tuple[str, ...]
    limit: int | None
    regex: bool
    max_ms: float | None
    max_mb: float | None


def bench_models(request: Request, output: Path) -> Report:
    examples = _questions(request)
    sources = list(dict.fromkeys(request.models or ["shipped"]))
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output, prefix="exports-") as name:
        scratch, index = Path(name), request.index
        if not request.data:
            edgeqa_index.build([DEMO_FOLDER], index := scratch / "demo.eqa")
        named = enumerate(zip(tqdm(sources, "exporting", disable=None), short_names(sources), strict=True))
        made = [form for n, model in named for form in forms(*model, list(request.precisions), scratch / str(n))]
        variants = _variants(made, request, searching=index is not None)
        outcomes = run_rounds(variants, examples, index, _QUICK_ROUNDS if request.quick else _ROUNDS, scratch)
        results, not_run = compare(outcomes, examples)
    if not results:
        raise edgeqa.ModelError(f"no variant can run here: {'; '.join(not_run)}")
    return Report(_described(request, len(examples)), results, not_run, request.max_ms, request.max_mb)


def _questions(request: Request) -> list[Example]:
    if request.index:
        edgeqa.open(request.index).close()
        if not request.data:
            raise edgeqa.InputError("--index needs --data, the questions to ask of it")
    limit = request.limit or (_QUICK_QUESTIONS if request.quick else _QUESTIONS)
    examples = load_examples(request.data or DEMO_SET, limit, request.regex, unanswered=True)
    if request.data and not request.index and not all(example.contexts for example in examples):
        raise edgeqa.InputError(f"{request.data} has questions without a context: give --index, to ask them of one")
    return examples


def _variants(made: list[Form], request: Request, searching: bool) -> list[Variant]:
    """Presets differ only over an index, and threads matter only on the CPU."""
    presets = request.presets or (tuple(PRESETS) if searching and not request.quick else ("balanced",))
    threads = sorted(set(request.threads or [usable_cores()] + [1] * (not request.quick)))
    return [
        Variant(form, device, count, preset)
        for device, preset, form in product(dict.fromkeys(request.devices), dict.fromkeys(presets), made)
        for count in (threads if device == "cpu" else threads[-1:])
    ]


def _described(request: Request, count: int) -> str:
    if not request.data:
        return f"{count} model-labelled questions, asked of the demo library"
    how = f"asked of {request.index.name}" if request.index else "each read against its own context"
    return f"{count:,} questions of {request.data.name}, {how}"
