"""`edgeqa bench index`: build, size, search and recall beside tantivy and bm25s."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import edgeqa
from edgeqa_benchmarks.measuring import megabytes_on_disk, timed
from edgeqa_benchmarks.question_sets import five_sets
from edgeqa_benchmarks.scoring import recall
from edgeqa_benchmarks.search_peers import Search, open_bm25s, open_tantivy
from edgeqa_benchmarks.workspace import PEERS, Workspace

_TOP = 20


def bench_index(workspace: Workspace, levels: list[str], limit: int) -> dict[str, Any]:
    """Each question is asked once, in a shuffled order, of a newly opened index."""
    sets = five_sets(workspace.data, limit)
    order = [(name, i) for name, examples in sets.items() for i in range(len(examples))]
    random.Random(0).shuffle(order)
    rows = {}
    for system in (*levels, *PEERS):
        built = workspace.build(system)
        with _opened(workspace, system) as search:
            search("warming up", _TOP)
            results = {(name, i): timed(search, sets[name][i].question, _TOP) for name, i in order}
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
    return {"Index": rows}


@contextmanager
def _opened(workspace: Workspace, system: str) -> Iterator[Search]:
    if system in PEERS:
        yield (open_tantivy if system == "tantivy" else open_bm25s)(workspace.path(system))
        return
    with edgeqa.open(workspace.path(system)) as library:
        yield lambda question, count: [hit.passage for hit in library.search(question, count)]
