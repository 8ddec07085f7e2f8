"""`edgeqa bench index`: build, size, search and recall beside tantivy and bm25s."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

import edgeqa
import edgeqa_index
from edgeqa_benchmarks.attempts import timed
from edgeqa_benchmarks.measuring import megabytes_on_disk
from edgeqa_benchmarks.question_sets import five_sets
from edgeqa_benchmarks.scoring import recall
from edgeqa_benchmarks.search_peers import Search, open_bm25s, open_tantivy
from edgeqa_benchmarks.workspace import PEERS, Workspace
from edgeqa_export.datasets import load_examples

_TOP = 20
_ROUND = 250  # questions; the systems take turns, so that a busy moment slows them all alike
_XQUAD = {"en": "english", "de": "german", "es": "spanish", "zh": "chinese"}


def bench_index(workspace: Workspace, levels: list[str], limit: int) -> dict[str, Any]:
    """Each question is asked once, in a shuffled order, of a newly opened index."""
    sets = five_sets(workspace.data, limit)
    order = [(name, i) for name, examples in sets.items() for i in range(len(examples))]
    random.Random(0).shuffle(order)
    builds = {system: workspace.build(system) for system in (*levels, *PEERS)}
    timings: dict[str, dict[tuple[str, int], tuple[list[str], float]]] = {system: {} for system in builds}
    with ExitStack() as stack:
        searches = {system: stack.enter_context(_opened(workspace, system)) for system in builds}
        for search in searches.values():
            search("warming up", _TOP)
        for first in range(0, len(order), _ROUND):
            for system, search in searches.items():
                for name, i in order[first : first + _ROUND]:
                    timings[system][name, i] = timed(search, sets[name][i].question, _TOP)
    rows = {}
    for system, built in builds.items():
        results = timings[system]
        spent = [milliseconds for _, milliseconds in results.values()]
        recalls = [
            recall(examples, (results[name, i][0] for i in range(len(examples)))) for name, examples in sets.items()
        ]
        rows[system if system in PEERS else f"edgeqa {system}"] = {
            "build s": built.seconds,
            "build MB": built.megabytes,
            "size MB": megabytes_on_disk(workspace.path(system)),
            "search ms": float(np.median(spent)),
            "p95 ms": float(np.percentile(spent, 95)),
        } | {f"recall at {k}": float(np.mean([scores[f"recall_at_{k}"] for scores in recalls])) for k in (5, 20)}
    return {"Index": rows, "XQuAD": _xquad(workspace)}


def _xquad(workspace: Workspace) -> dict[str, dict[str, float]]:
    """Each language's questions, asked of its own 240 paragraphs without their English titles."""
    rows = {}
    for code, language in _XQUAD.items():
        if (file := workspace.data / "qa" / f"xquad-{code}.json.xz").exists():
            examples, index = load_examples(file), workspace.folder / f"xquad-{code}.eqa"
            texts = dict.fromkeys(example.contexts[0].text for example in examples)
            index.unlink(missing_ok=True)
            edgeqa_index.build([edgeqa.Document(str(n), "", t) for n, t in enumerate(texts)], index, language=language)
            with edgeqa.open(index) as library:
                found = ([hit.passage for hit in library.search(e.question, _TOP)] for e in examples)
                rows[language] = recall(examples, found)
    return rows


@contextmanager
def _opened(workspace: Workspace, system: str) -> Iterator[Search]:
    if system in PEERS:
        yield (open_tantivy if system == "tantivy" else open_bm25s)(workspace.path(system))
        return
    with edgeqa.open(workspace.path(system)) as library:
        yield lambda question, count: [hit.passage for hit in library.search(question, count)]
