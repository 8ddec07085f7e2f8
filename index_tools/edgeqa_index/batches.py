"""The work that a build spreads over the cores: text in, compressed blocks and posting keys out."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from edgeqa.headings import heading
from edgeqa.index import text
from edgeqa.index.segment import LENGTH_STEP
from edgeqa.passages import passage_spans
from edgeqa_index.inversion import Inverter
from edgeqa_index.paper_inversion import PaperInverter


class Fragment(NamedTuple):
    """Text of one document under one location; no passage crosses its ends."""

    place: text.Place
    text: str
    digest: int  # of the whole document


@dataclass(frozen=True)
class Batch:
    keys: np.ndarray  # sorted; passages count from the start of the batch
    blocks: list[bytes]
    block_sizes: list[int]  # in passages
    lengths: np.ndarray  # (passages,) uint8
    fragment_sizes: list[int]  # in passages
    characters: int


def make_batch(
    fragments: list[Fragment], inverter: Inverter | PaperInverter, dictionary: Callable[[], text.Prepared]
) -> Batch:
    """`dictionary` is called last, since it may wait for its training."""
    fields: list[bytes] = []
    blocks: list[list[bytes]] = []
    lengths, fragment_sizes, filled = [], [], text.BLOCK_BYTES
    for place, content, _ in fragments:
        above = heading(place).encode(errors="replace")
        spans = list(passage_spans(content))
        fragment_sizes.append(len(spans))
        reached = -1
        for start, end in spans:
            record = piece = content[start:end].encode(errors="replace")  # a lone surrogate becomes "?"
            if filled >= text.BLOCK_BYTES:
                blocks.append([])
                filled, reached = 0, -1
            if start != reached:
                record = text.encode_place(place, place.offset + start) + piece
            blocks[-1].append(record)
            filled += len(record)
            fields += above, piece
            lengths.append(end - start)
            reached = end
    if isinstance(inverter, PaperInverter):
        firsts = accumulate(fragment_sizes, initial=0)
        keys = inverter.invert((place, content, next(firsts)) for place, content, _ in fragments)
    else:
        keys = inverter.invert(fields)
    return Batch(
        keys=keys,
        blocks=text.compress_blocks([text.encode_block(block) for block in blocks], dictionary()),
        block_sizes=[len(block) for block in blocks],
        lengths=(np.array(lengths) // LENGTH_STEP).astype(np.uint8),
        fragment_sizes=fragment_sizes,
        characters=sum(lengths),
    )
