"""An index as one manifest describes it: which documents are live, and where each one is."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby

import lmdb
import numpy as np

from edgeqa.index import text
from edgeqa.index.file_table import FileEntry, read_files
from edgeqa.index.manifest import Manifest, SourceEntry
from edgeqa.index.segment import Segment, name_hash, read_arrays


class Snapshot:
    def __init__(self, transaction: lmdb.Transaction, manifest: Manifest, earlier: "Snapshot | None" = None) -> None:
        """Segments that an `earlier` snapshot of the same file has loaded are shared with it."""
        loaded = {segment.number: segment for segment in earlier.segments} if earlier else {}
        self.manifest = manifest
        self.segments: list[Segment] = [
            loaded.get(e.number) or Segment(transaction, e.number) for e in manifest.segments
        ]
        self.live: list[np.ndarray] = []  # for each segment, (documents,) bool
        for entry, segment in zip(manifest.segments, self.segments, strict=True):
            live = np.ones(len(segment.tables.document_starts) - 1, bool)
            if entry.deleted:
                live[read_arrays(transaction, entry.deleted, "deleted")["documents"]] = False
            self.live.append(live)
        self._files: dict[str, tuple[SourceEntry, FileEntry]] | None = None

    def files(self, transaction: lmdb.Transaction) -> dict[str, tuple[SourceEntry, FileEntry]]:
        if self._files is None:
            self._files = {
                file: (source, entry)
                for source in self.manifest.sources
                for file, entry in read_files(transaction, source).items()
            }
        return self._files

    def select(self, transaction: lmdb.Transaction, ids: list[str], files: list[str]) -> list[np.ndarray]:
        """For each segment, (documents,) bool: the live ones with one of these ids, or from these files."""
        id_hashes, file_hashes = (np.array([name_hash(n) for n in names], np.uint64) for names in (ids, files))
        catalogues = [segment.catalogue(transaction) for segment in self.segments]
        return [
            live & (np.isin(catalogue.ids, id_hashes) | np.isin(catalogue.files, file_hashes))
            for catalogue, live in zip(catalogues, self.live, strict=True)
        ]

    def passages_outside(self, chosen: list[np.ndarray]) -> list[np.ndarray | None]:
        """For each segment, the other documents' passages: None, their numbers if few, or else a mask."""
        outside: list[np.ndarray | None] = []
        for segment, documents in zip(self.segments, chosen, strict=True):
            if documents.all():
                outside.append(None)
            else:
                mask = np.repeat(~documents, np.diff(segment.tables.document_starts))
                outside.append(np.flatnonzero(mask) if np.count_nonzero(mask) < len(mask) // 8 else mask)
        return outside

    def blocks(self, chosen: list[np.ndarray]) -> Iterator[tuple[Segment, int, np.ndarray]]:
        """Each text block with a passage of the chosen documents, and the document of each passage or -1."""
        for segment, documents in zip(self.segments, chosen, strict=True):
            if not documents.any():
                continue
            tables = segment.tables
            numbers = np.where(documents, np.arange(len(documents), dtype=np.int32), -1)
            owners = np.repeat(numbers, np.diff(tables.document_starts))
            for block in np.flatnonzero(np.maximum.reduceat(owners, tables.block_starts[:-1]) >= 0).tolist():
                yield segment, block, owners[tables.block_starts[block] : tables.block_starts[block + 1]]

    def stretch(
        self, transaction: lmdb.Transaction, document_id: str, start: int, end: int | None
    ) -> tuple[list[tuple[text.Place, str]], bool]:
        """A document's passages, block by block, from the one with `start` until `end`; and whether more follow."""

        def read(block: tuple[Segment, int, np.ndarray]) -> list[tuple[text.Place, str]]:
            segment, number, owners = block
            stored = text.passages_in(segment.block(transaction, number))
            return [passage for passage, owner in zip(stored, owners, strict=True) if owner >= 0]

        def offset(block: tuple[Segment, int, np.ndarray]) -> int:
            return read(block)[0][0].offset

        chosen = self.blocks(self.select(transaction, [document_id], []))
        parts = [list(blocks) for _, blocks in groupby(chosen, key=lambda block: block[0])]
        blocks = [block for part in sorted(parts, key=lambda part: offset(part[0])) for block in part]
        first = max(0, bisect_right(blocks, start, key=offset) - 1)
        last = len(blocks) if end is None else max(first + 1, bisect_left(blocks, end, key=offset))
        return [passage for block in blocks[first:last] for passage in read(block)], last < len(blocks)
