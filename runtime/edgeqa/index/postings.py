"""The format of posting lists, for writing and for reading.

A posting is 24 bits: the gap from the term's previous passage (20 bits) and a code (4 bits), which is the
term's count in the passage, up to 7, plus 8 if it is in the heading. A list is stored as three planes of one
byte a posting, which compress well and decode as arrays. A frequent term has a frame to itself. Rare terms
share buckets, by the top bits of their hashes:

    number of terms (4 bytes) | low 32 bits of each hash | length of each list (1 byte) | three planes
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from edgeqa.index.analyser import HASH_BITS
from edgeqa.index.frames import pack_parts

PASSAGE_BITS = 20
CODE_BITS = 4
TERM_SHIFT = PASSAGE_BITS + CODE_BITS  # a key is: term hash, passage, code
MAX_PASSAGES = 1 << PASSAGE_BITS  # in a segment
MAX_COUNT = 7
IN_HEADING = 8
FREQUENT = 256  # postings
MIN_BUCKET_BITS = HASH_BITS - 32

Planes = tuple[bytes, bytes, bytes]


class Lists:
    """The posting lists in a sorted uint64 array of keys, ready to be framed."""

    def __init__(self, keys: np.ndarray) -> None:
        hashes = keys >> TERM_SHIFT
        starts = np.flatnonzero(np.concatenate([[True], hashes[1:] != hashes[:-1]])[: len(keys)])
        self.terms: np.ndarray = hashes[starts]
        self.lengths: np.ndarray = np.diff(starts, append=len(keys))
        words = keys.astype(np.uint32)
        previous = np.roll(words, 1) >> CODE_BITS << CODE_BITS
        previous[starts] = 0
        words -= previous  # the top byte, left over from the hash, is not stored
        self._planes = [(words >> shift).astype(np.uint8) for shift in (0, 8, 16)]
        self._starts = starts

    def frequent(self, longest: float) -> Iterator[tuple[int, bytes]]:
        """Each frequent term's hash and frame, but for lists of more than `longest` postings."""
        chosen = (self.lengths >= FREQUENT) & (self.lengths <= max(longest, FREQUENT))
        for term, start, length in zip(self.terms[chosen], self._starts[chosen], self.lengths[chosen], strict=True):
            yield int(term), pack_parts(plane[start : start + length].tobytes() for plane in self._planes)

    def buckets(self, bucket_bits: int) -> Iterator[tuple[int, bytes]]:
        """The number and frame of each bucket that holds a rare term."""
        rare = self.lengths < FREQUENT
        terms, lengths = self.terms[rare], self.lengths[rare]
        kept = np.repeat(rare, self.lengths)
        planes = [plane[kept].tobytes() for plane in self._planes]
        numbers, firsts = np.unique(terms >> (HASH_BITS - bucket_bits), return_index=True)
        bounds = [*firsts.tolist(), len(terms)]
        ends = np.concatenate([[0], lengths.cumsum()])[bounds].tolist()
        names, sizes = terms.astype("<u4").tobytes(), lengths.astype(np.uint8).tobytes()
        for number, (a, b), (start, end) in zip(numbers.tolist(), pairwise(bounds), pairwise(ends), strict=True):
            head = (b - a).to_bytes(4, "little") + names[4 * a : 4 * b]
            yield number, pack_parts([head, sizes[a:b], *(plane[start:end] for plane in planes)])


def frequent_planes(data: bytes) -> Planes:
    length = len(data) // 3
    return data[:length], data[length : 2 * length], data[2 * length :]


def rare_planes(bucket: bytes, term: int) -> Planes | None:
    count = int.from_bytes(bucket[:4], "little")
    sizes, name = 4 + 4 * count, (term & 0xFFFFFFFF).to_bytes(4, "little")
    at = bucket.find(name, 4, sizes)
    while at > 0 and at % 4:
        at = bucket.find(name, at + 1, sizes)
    if at < 0:
        return None
    size_at = sizes + at // 4 - 1
    start, length = sizes + count + sum(bucket[sizes:size_at]), bucket[size_at]
    plane = (len(bucket) - sizes - count) // 3
    low, middle, high = (bucket[first : first + length] for first in (start, start + plane, start + 2 * plane))
    return low, middle, high


def decode(planes: Planes) -> tuple[np.ndarray, np.ndarray]:
    """Ascending passage numbers (intp, which indexes without a copy) and their codes (uint8)."""
    low, middle, high = (np.frombuffer(plane, np.uint8) for plane in planes)
    gaps = high.astype(np.int32)
    gaps <<= 8
    gaps |= middle
    gaps <<= 8 - CODE_BITS
    gaps |= low >> CODE_BITS
    return np.add.accumulate(gaps, dtype=np.intp), low & ((1 << CODE_BITS) - 1)
