"""Batches into one segment. Text goes straight to the store; postings wait on disk and merge at the end."""

import tempfile
from array import array
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise
from pathlib import Path

import numpy as np

from edgeqa.index.frames import pack, pack_arrays
from edgeqa.index.manifest import SegmentEntry
from edgeqa.index.postings import CODE_BITS, MIN_BUCKET_BITS, Lists
from edgeqa.index.segment import Catalogue, Tables, name_hash
from edgeqa.index.store import Store
from edgeqa_index.batches import Batch, Fragment
from edgeqa_index.parallel import in_order
from edgeqa_index.pruning import Pruning
from edgeqa_index.stream_writer import StreamWriter, whole_stream

_SLICES = 1 << MIN_BUCKET_BITS  # of the hash space; a merge holds only a few in memory
_SLICE_STARTS = np.arange(_SLICES, dtype=np.uint64) << (64 - MIN_BUCKET_BITS)
_MERGED_AT_ONCE = 500_000  # postings
_POSTINGS_PER_BUCKET = 6000  # of all postings, a quarter of them rare; more is smaller, and slower to search
_NEVER_COMMON = 5000  # passages: no level drops a word that is in fewer


class SegmentWriter:
    def __init__(self, store: Store, number: int, dictionary: bytes, scratch: Path) -> None:
        self.passages = 0
        self.dictionary = dictionary
        self._store, self._number = store, number
        self._characters = 0
        self._text = StreamWriter(store, number, "text")
        self._runs = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115 (closed by `close`)
        self._run_bounds: list[np.ndarray] = []  # for each batch, where its slices start in `_runs`
        self._lengths: list[np.ndarray] = []
        self._block_sizes: list[int] = []
        self._document_starts = array("i")
        self._ids, self._files, self._digests = array("Q"), array("Q"), array("Q")

    def add(self, fragments: list[Fragment], batch: Batch) -> None:
        bounds = np.append(batch.keys.searchsorted(_SLICE_STARTS), len(batch.keys))
        self._run_bounds.append(bounds + self._runs.tell() // 8)
        self._runs.write((batch.keys + np.uint64(self.passages << CODE_BITS)).data)
        for block in batch.blocks:
            self._text.append(block)
        for (place, _, digest), size in zip(fragments, batch.fragment_sizes, strict=True):
            if place.offset == 0 or not self._ids or self._ids[-1] != name_hash(place.document_id):
                self._document_starts.append(self.passages)
                self._ids.append(name_hash(place.document_id))
                self._files.append(name_hash(place.file))
                self._digests.append(digest)
            self.passages += size
        self._lengths.append(batch.lengths)
        self._block_sizes += batch.block_sizes
        self._characters += batch.characters

    def finish(self, pruning: Pruning, pool: Executor, threads: int) -> SegmentEntry:
        """Writes the rest. The segment is dead weight until a manifest names it."""
        bounds = np.stack(self._run_bounds)  # (batches, slices + 1)
        total = int((bounds[:, -1] - bounds[:, 0]).sum())
        bucket_bits = max(MIN_BUCKET_BITS, (total // _POSTINGS_PER_BUCKET).bit_length())
        longest = max(_NEVER_COMMON, pruning.commonest * self.passages)

        def framed(keys: np.ndarray) -> tuple[list[tuple[int, bytes]], list[tuple[int, bytes]]]:
            keys.sort()
            lists = Lists(keys)
            return list(lists.frequent(longest)), list(lists.buckets(bucket_bits))

        frequent, rare = (StreamWriter(self._store, self._number, name) for name in ("frequent", "rare"))
        terms, bucket_sizes = [], np.zeros((1 << bucket_bits) + 1, np.int64)
        for _, (own_frames, buckets) in in_order(pool, framed, self._slices(bounds, total), threads):
            for term, frame in own_frames:
                terms.append(term)
                frequent.append(frame)
            for bucket, frame in buckets:
                bucket_sizes[bucket + 1] = len(frame)
                rare.append(frame)
        tables = Tables(
            lengths=np.concatenate(self._lengths),
            document_starts=np.array([*self._document_starts, self.passages], np.int32),
            block_starts=np.cumsum([0, *self._block_sizes], dtype=np.int32),
            block_offsets=np.array(self._text.offsets, np.int64),
            frequent_terms=np.array(terms, np.int64),
            frequent_offsets=np.array(frequent.offsets, np.int64),
            bucket_offsets=bucket_sizes.cumsum(),
        )
        catalogue = Catalogue(*(np.array(column) for column in (self._ids, self._files, self._digests)))
        self._store.write(
            [value for stream in (self._text, frequent, rare) for value in stream.remainder()]
            + whole_stream(self._number, "tables", pack_arrays(vars(tables)))
            + whole_stream(self._number, "catalogue", pack_arrays(vars(catalogue)))
            + whole_stream(self._number, "dictionary", pack(self.dictionary))
        )
        return SegmentEntry(self._number, self.passages, self._characters)

    def close(self) -> None:
        self._runs.close()

    def _slices(self, bounds: np.ndarray, total: int) -> Iterator[np.ndarray]:
        """All batches' keys for one range of hashes after another."""
        step = max(1, _SLICES * _MERGED_AT_ONCE // max(1, total))
        for first, last in pairwise([*range(0, _SLICES, step), _SLICES]):
            sizes = (bounds[:, last] - bounds[:, first]).tolist()
            keys, filled = np.empty(sum(sizes), np.uint64), 0
            for start, size in zip(bounds[:, first].tolist(), sizes, strict=True):
                self._runs.seek(start * 8)
                self._runs.readinto(keys[filled : filled + size].data)
                filled += size
            yield keys
