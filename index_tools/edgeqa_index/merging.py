"""Rewriting segments from their stored text: a few small ones after an update, or all of them to compact."""

from collections.abc import Iterator
from itertools import groupby

from edgeqa.index import text
from edgeqa.index.manifest import SegmentEntry
from edgeqa.index.store import Store
from edgeqa_index import pipeline
from edgeqa_index.batches import Fragment
from edgeqa_index.fragments import fragments
from edgeqa_index.holdings import Holdings
from edgeqa_index.writer import Writer

_ALWAYS_MERGED = 1000  # passages; rewriting so few takes no time that anyone notices
_RATIO = 2  # a segment is left alone while it is this many times all the later ones: a few segments in all
_MOST_DELETED = 1 / 3


def merged(writer: Writer, segments: list[SegmentEntry], threads: int | None) -> list[SegmentEntry]:
    """The same documents in fewer segments, where that is due. The order stays, since a document may span two."""
    result = []
    for group in _groups(segments):
        if len(group) > 1 or group[0].deleted_passages > _MOST_DELETED * group[0].passages:
            group = writer.write(stored_fragments(writer.store, writer.holdings(group)), threads, resumable=False)
        result += group
    return result


def _groups(segments: list[SegmentEntry]) -> Iterator[list[SegmentEntry]]:
    """Neighbours that are to become one."""

    def live(entry: SegmentEntry) -> int:
        return entry.passages - entry.deleted_passages

    for full, neighbours in groupby(segments, key=lambda entry: live(entry) >= pipeline.SEGMENT_PASSAGES // 2):
        run = list(neighbours)
        while run and (full or live(run[0]) > max(_ALWAYS_MERGED, _RATIO * sum(map(live, run[1:])))):
            yield [run.pop(0)]
        if run:
            yield run


def stored_fragments(store: Store, holdings: Holdings) -> Iterator[Fragment]:
    """The live documents. The writer's lock keeps them in place between transactions."""
    digests = dict(zip(holdings.snapshot.segments, holdings.by_segment(holdings.digests), strict=True))
    digest = 0

    def passages() -> Iterator[tuple[text.Place, str]]:
        nonlocal digest
        for segment, number, owners in holdings.snapshot.blocks(holdings.snapshot.live):
            with store.reading() as transaction:
                block = segment.block(transaction, number)
            for passage, owner in zip(text.passages_in(block), owners.tolist(), strict=True):
                if owner >= 0:
                    digest = int(digests[segment][owner])
                    yield passage

    return fragments(Fragment(place, piece, digest) for place, piece in text.without_overlaps(passages()))
