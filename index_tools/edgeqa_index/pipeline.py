"""A stream of fragments into finished segments, on several threads and in bounded memory.

Threads suffice, since numpy and zstd do most of the work without the interpreter's lock. Unlike processes,
they ask nothing of the program that calls us.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path

from edgeqa.cores import usable_cores
from edgeqa.index.manifest import SegmentEntry, Settings
from edgeqa.index.postings import MAX_PASSAGES
from edgeqa.index.store import Store
from edgeqa.index.text import SAMPLE_CHARACTERS, prepare_dictionary, train_dictionary
from edgeqa_index.batches import Batch, Fragment, make_batch
from edgeqa_index.inversion import Inverter
from edgeqa_index.paper_inversion import PaperInverter
from edgeqa_index.parallel import in_order
from edgeqa_index.pruning import LEVELS
from edgeqa_index.segment_writer import SegmentWriter

BATCH_CHARACTERS = 2_000_000  # a batch in the works takes about 30 times this in bytes
SEGMENT_PASSAGES = MAX_PASSAGES
_FRAGMENT_COST = 60  # characters; so that a batch of tiny records is not huge in memory
_MAX_THREADS = 4  # past this the interpreter's lock is the limit, and only memory grows


def write_segments(
    fragments: Iterable[Fragment],
    store: Store,
    settings: Settings,
    new_number: Callable[[], int],
    scratch: Path,
    threads: int | None = None,
) -> Iterator[SegmentEntry]:
    """Yields each segment once it is in the store."""
    threads = threads or min(usable_cores() + 1, _MAX_THREADS)
    pruning = LEVELS[settings.prune]
    inverter = (PaperInverter if settings.scheme == "paper" else Inverter)(settings.language, pruning)
    groups = _grouped(fragments)
    opening = deque(islice(groups, max(1, SAMPLE_CHARACTERS // BATCH_CHARACTERS)))
    if not opening:
        return
    sample = b"".join(fragment.text.encode(errors="replace") for group in opening for fragment in group)
    pool, writer = ThreadPoolExecutor(threads), None
    dictionary = pool.submit(train_dictionary, sample, opening[0][0].place)
    prepared = pool.submit(lambda: prepare_dictionary(dictionary.result()))
    del sample
    groups = chain((opening.popleft() for _ in range(len(opening))), groups)

    def work(group: list[Fragment]) -> Batch:
        return make_batch(group, inverter, prepared.result)

    try:
        for group, batch in in_order(pool, work, groups, threads):
            if writer and writer.passages + len(batch.lengths) > SEGMENT_PASSAGES:
                yield writer.finish(pruning, pool, threads)
                writer.close()
                writer = None
            writer = writer or SegmentWriter(store, new_number(), dictionary.result(), scratch)
            writer.add(group, batch)
        if writer:
            yield writer.finish(pruning, pool, threads)
    finally:
        pool.shutdown(cancel_futures=True)
        if writer:
            writer.close()


def _grouped(fragments: Iterable[Fragment]) -> Iterator[list[Fragment]]:
    group, size = [], 0
    for fragment in fragments:
        group.append(fragment)
        size += len(fragment.text) + len(fragment.place.title) + _FRAGMENT_COST
        if size >= BATCH_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
