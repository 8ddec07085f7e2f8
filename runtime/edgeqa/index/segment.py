"""An immutable part of an index: up to a million passages, with their postings, text and catalogue."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import lmdb
import mmh3
import numpy as np

from edgeqa.index import postings, text
from edgeqa.index.analyser import HASH_BITS
from edgeqa.index.frames import unpack, unpack_arrays
from edgeqa.index.streams import read_range, read_whole, stream_name

LENGTH_STEP = 8  # characters in one unit of `Tables.lengths`


@dataclass(frozen=True)
class Tables:
    """Where things are. An array of starts has one more entry than there are things."""

    lengths: np.ndarray  # (passages,) uint8
    document_starts: np.ndarray  # int32 passage numbers
    block_starts: np.ndarray  # int32 passage numbers, of text blocks
    block_offsets: np.ndarray  # into the stream "text"
    frequent_terms: np.ndarray  # ascending hashes
    frequent_offsets: np.ndarray  # into the stream "frequent"
    bucket_offsets: np.ndarray  # into the stream "rare"; a power of two of buckets


@dataclass(frozen=True)
class Catalogue:
    """One uint64 for each document. A document longer than a segment has an entry in each that it spans."""

    ids: np.ndarray  # `name_hash` of its id
    files: np.ndarray  # `name_hash` of its file's id
    digests: np.ndarray  # of what it was made from, to tell whether it has changed


def name_hash(name: str) -> int:
    hashed: int = mmh3.mmh3_x64_128_utupledigest(name.encode(errors="replace"), 0)[0]
    return hashed


def read_arrays(transaction: lmdb.Transaction, number: int, name: str) -> dict[str, np.ndarray]:
    return unpack_arrays(read_whole(transaction, stream_name(number, name)))


class Segment:
    def __init__(self, transaction: lmdb.Transaction, number: int) -> None:
        self.number = number
        self.tables = tables = Tables(**read_arrays(transaction, number, "tables"))
        self._catalogue: Catalogue | None = None
        self._last_block = -1, b""
        self._decompressor = text.decompressor(unpack(read_whole(transaction, stream_name(number, "dictionary"))))
        self._text, self._frequent, self._rare = (stream_name(number, n) for n in ("text", "frequent", "rare"))
        self._bucket_shift = HASH_BITS + 1 - (len(tables.bucket_offsets) - 1).bit_length()
        # Single items come from a memoryview several times faster than from an array.
        self._block_starts, self._block_offsets = tables.block_starts.data, tables.block_offsets.data
        self._terms, self._term_offsets = tables.frequent_terms.data, tables.frequent_offsets.data
        self._bucket_offsets = tables.bucket_offsets.data

    def catalogue(self, transaction: lmdb.Transaction) -> Catalogue:
        if self._catalogue is None:
            self._catalogue = Catalogue(**read_arrays(transaction, self.number, "catalogue"))
        return self._catalogue

    def postings(self, transaction: lmdb.Transaction, term: int) -> postings.Planes | None:
        at = bisect_left(self._terms, term)
        if at < len(self._terms) and self._terms[at] == term:
            frame = read_range(transaction, self._frequent, self._term_offsets[at], self._term_offsets[at + 1])
            return postings.frequent_planes(unpack(frame))
        at = term >> self._bucket_shift
        frame = read_range(transaction, self._rare, self._bucket_offsets[at], self._bucket_offsets[at + 1])
        return postings.rare_planes(unpack(frame), term) if frame else None

    def block(self, transaction: lmdb.Transaction, block: int) -> bytes:
        frame = read_range(transaction, self._text, self._block_offsets[block], self._block_offsets[block + 1])
        return unpack(frame, self._decompressor)

    def passage(self, transaction: lmdb.Transaction, passage: int) -> tuple[text.Place, int, str]:
        """Fastest in order, since neighbouring passages share a block."""
        number = bisect_right(self._block_starts, passage) - 1
        if self._last_block[0] != number:
            self._last_block = number, self.block(transaction, number)
        return text.passage_at(self._last_block[1], passage - self._block_starts[number])
