"""`edgeqa bench paper`: DrQA's experiments, on our corpus."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import edgeqa
from edgeqa.model.manifest import SHIPPED_MODEL, ModelManifest
from edgeqa.paragraphs import ARTICLES_READ
from edgeqa_benchmarks.attempts import timed
from edgeqa_benchmarks.generated import articles
from edgeqa_benchmarks.measuring import megabytes_on_disk
from edgeqa_benchmarks.paper_models import REGIMES, PaperModels
from edgeqa_benchmarks.question_sets import FIVE_SETS, TRAINING_SETS, five_sets
from edgeqa_benchmarks.scoring import best_text, recall, score_reading, searched_texts
from edgeqa_benchmarks.search_peers import open_bm25s
from edgeqa_benchmarks.tables import Rows
from edgeqa_benchmarks.workspace import Workspace
from edgeqa_export.answers import exact_match
from edgeqa_export.datasets import Example, load_examples
from edgeqa_index.files import open_text

_RETRIEVED = 500  # questions from each set
_TIMED = 10
_ABLATIONS = {
    "full": (),
    "no POS, NER or term frequency": ("pos", "ner", "tf"),
    "no exact match": ("exact",),
    "no aligned question embedding": ("alignment",),
    "neither exact match nor alignment": ("exact", "alignment"),
}


def bench_paper(models: PaperModels, parts: list[str], limit: int) -> dict[str, Rows]:
    """`limit` questions of each set are asked in the open domain."""
    experiments: dict[str, tuple[str, Callable[[], Rows]]] = {
        "retrieval": (f"Answer in the top {ARTICLES_READ} articles, %", lambda: _retrieval(models.workspace)),
        "reader": (
            f"The reader on SQuAD dev, after {models.epochs:g} epochs",
            lambda: {precision: _reading(models.workspace, models.full(precision)) for precision in ("fp32", "int8")},
        ),
        "ablations": (
            f"Ablations on SQuAD dev, after {models.short_epochs:g} epochs each",
            lambda: {name: _reading(models.workspace, models.ablated(off)) for name, off in _ABLATIONS.items()},
        ),
        "regimes": ("Open-domain exact match", lambda: _regimes(models, limit)),
        "default": ("Beside our default, without candidate lists", lambda: _beside_default(models, limit)),
    }
    return {title: measure() for title, measure in map(experiments.__getitem__, parts)}


def _four_sets(workspace: Workspace, limit: int) -> dict[str, list[Example]]:
    return {name: examples for name, examples in five_sets(workspace.data, limit).items() if name in TRAINING_SETS}


def _retrieval(workspace: Workspace) -> Rows:
    sets = _four_sets(workspace, _RETRIEVED)

    def found(search: Callable[[str, int], list[str]]) -> dict[str, Any]:
        return {
            name: recall(examples, (search(e.question, ARTICLES_READ) for e in examples))[f"recall_at_{ARTICLES_READ}"]
            for name, examples in sets.items()
        }

    rows = {}
    for label, system in (("unigrams and bigrams", "paper"), ("unigrams only", "paper-unigrams")):
        with edgeqa.open(workspace.built(system)) as library:
            rows[label] = found(partial(searched_texts, library))
    return rows | {"BM25 (bm25s, stemmed)": found(open_bm25s(workspace.built("bm25s-articles"), mapped=True))}


def _reading(workspace: Workspace, model: Path) -> dict[str, Any]:
    examples = load_examples(workspace.data / "qa" / FIVE_SETS["SQuAD"])
    texts = (text for example in examples for text in (example.question, example.contexts[0].text))
    ModelManifest.load(model).open_featuriser(model).expect(texts)  # every model then finds them tagged
    with edgeqa.Reader(model) as reader:
        scores = score_reading(reader, examples)
    return {"EM": scores["exact_match"], "F1": scores["f1"], "MB": megabytes_on_disk(model)}


def _regimes(models: PaperModels, limit: int) -> Rows:
    workspace = models.workspace
    lists = _candidate_lists(workspace)
    return {
        regime: {
            name: _asked(workspace, models.for_regime(regime, name), examples, lists.get(name))
            for name, examples in _four_sets(workspace, limit).items()
        }
        for regime in REGIMES
    }


def _candidate_lists(workspace: Workspace) -> dict[str, frozenset[str]]:
    """The paper's list for WebQuestions is Freebase. Ours is the corpus's titles and the training answers."""
    with open_text(workspace.data / "qa" / "wikimovies-entities.txt.xz") as file:
        films = frozenset(map(str.strip, file))
    answers = (a for e in load_examples(workspace.data / "qa" / TRAINING_SETS["WebQuestions"]) for a in e.answers)
    titles = (article["title"].partition(" (")[0] for article in articles(workspace.corpus()))
    return {"WikiMovies": films, "WebQuestions": frozenset([*answers, *titles])}


def _asked(workspace: Workspace, model: Path, examples: list[Example], listed: frozenset[str] | None = None) -> float:
    """Exact match of the paper's system with this reader."""
    with edgeqa.open(workspace.built("paper"), model=model) as library:
        answers = workspace.cached_answers(
            f"drqa/{model.name}{'-listed' * bool(listed)}",
            lambda question: best_text(library.ask(question, 1, min_confidence=0, candidates=listed)),
            [example.question for example in examples],
        )
    return 100.0 * mean(map(exact_match, answers, examples))


def _beside_default(models: PaperModels, limit: int) -> Rows:
    workspace, reader = models.workspace, models.for_regime("multitask", "")
    sets = _four_sets(workspace, limit)
    rows: Rows = {}
    for label, system, model in (("DrQA, multitask", "paper", reader), ("edgeqa, balanced", "default", SHIPPED_MODEL)):
        with edgeqa.open(workspace.built(system), model=model) as library:
            ask = partial(library.ask, top_k=1, min_confidence=0)
            ask("What warms it up?")
            spent = median(timed(ask, e.question)[1] for examples in sets.values() for e in examples[:_TIMED])
            scores = {
                name: _asked(workspace, model, examples)
                if system == "paper"
                else 100.0 * mean(exact_match(best_text(ask(e.question)), e) for e in examples)
                for name, examples in sets.items()
            }
        sizes = {"index MB": megabytes_on_disk(workspace.path(system)), "model MB": megabytes_on_disk(model)}
        rows[label] = {"mean EM": mean(scores.values())} | scores | {"median ms": spent} | sizes
    return rows
