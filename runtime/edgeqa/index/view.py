"""An open index, which follows updates: every call sees the newest whole manifest."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import lmdb
import numpy as np

from edgeqa.documents import Document, Section
from edgeqa.errors import IndexFileError, InputError
from edgeqa.index.file_table import path_of
from edgeqa.index.manifest import FORMAT_VERSION, MANIFEST_KEY, Manifest
from edgeqa.index.paper import PaperSearcher
from edgeqa.index.scope import documents_named
from edgeqa.index.search import Searcher
from edgeqa.index.snapshot import Snapshot
from edgeqa.index.store import Store
from edgeqa.index.text import Place, without_overlaps
from edgeqa.results import Hit

MAX_QUERY_CHARACTERS = 20_000
Within = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


@dataclass(frozen=True)
class SourceInfo:
    name: str
    path: str  # empty in a bundle
    files: int


@dataclass(frozen=True)
class IndexInfo:
    documents: int
    passages: int
    segments: int
    bytes: int
    language: str
    prune: str
    scheme: str
    format: int
    sources: list[SourceInfo]


class Excerpt(NamedTuple):
    place: Place  # of its start
    sections: list[Section]  # end to end, they are the stored text
    more: bool  # whether the document goes on after it


def read_manifest(store: Store, transaction: lmdb.Transaction) -> Manifest:
    frame = transaction.get(MANIFEST_KEY)
    if frame is None:
        raise IndexFileError(f"{store.path} is not an edgeqa index: it is an LMDB file without our manifest")
    return Manifest.decode(bytes(frame), store.path)


class Index:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._store: Store | None = Store.open(path)
        self._version: tuple[int, bytes] = (0, b"")
        self._snapshot: Snapshot | None = None
        self._deleted: list[np.ndarray | None] = []
        self._scope: tuple[list[str], list[np.ndarray | None]] | None = None  # the last `within`, worked out
        try:
            with self._current():
                pass
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        store, self._store = self._store, None
        if store:
            store.close()

    def search(self, words: str, top_k: int, within: Within = None) -> list[Hit]:
        if len(words) > MAX_QUERY_CHARACTERS:
            raise InputError(f"the query has {len(words):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}")
        names = [within] if isinstance(within, str | os.PathLike) else within
        hits = []
        with self._current() as (transaction, snapshot):
            hidden = self._deleted
            if names is not None:
                scope = [os.fspath(name) for name in names]
                if self._scope is None or self._scope[0] != scope:
                    self._scope = (scope, snapshot.passages_outside(documents_named(transaction, snapshot, scope)))
                hidden = self._scope[1]
            for segment, passage, score in sorted(self._searcher.best(transaction, words, top_k, hidden)):
                place, offset, text = snapshot.segments[segment].passage(transaction, passage)
                trimmed = text.lstrip()
                hit = Hit(
                    passage=trimmed.rstrip(),
                    score=score,
                    document_id=place.document_id,
                    title=place.title,
                    location=place.location,
                    passage_offset=offset + len(text) - len(trimmed),
                    file=place.file,
                    date=place.date,
                    stale=place.file in self._stale,
                )
                hits.append(hit)
        return sorted(hits, key=lambda hit: (-hit.score, hit.document_id, hit.passage_offset))

    def excerpt(self, document_id: str, start: int = 0, end: int | None = None) -> Excerpt:
        """Whole passages that cover this range of a document. Only their blocks are read."""
        with self._current() as (transaction, snapshot):
            passages, more = snapshot.stretch(transaction, document_id, start, end)
        if not passages:
            raise InputError(f"{self.path.name} has no document with the id {document_id!r}")
        runs = groupby(without_overlaps(passages), key=lambda passage: passage[0].location)
        return Excerpt(passages[0][0], [Section("".join(text for _, text in run), at) for at, run in runs], more)

    def document(self, document_id: str) -> Document:
        place, sections, _ = self.excerpt(document_id)
        return Document(document_id, place.title, "".join(section.text for section in sections))

    def original(self, document_id: str) -> Path | None:
        """The file that a document is the whole of, if it is still there just as it was indexed."""
        with self._current() as (transaction, snapshot):
            source, entry = snapshot.files(transaction).get(document_id, (None, None))
            held = any(chosen.any() for chosen in snapshot.select(transaction, [document_id], []))
            stale = document_id in self._stale
        if source is None or entry is None or not source.path or not held or stale:
            return None
        path = path_of(f"{source.path}/{entry.path}")
        with suppress(OSError):
            if ((status := path.stat()).st_size, status.st_mtime_ns) == (entry.size, entry.modified):
                return path
        return None

    def folders(self) -> list[str]:
        """The sources and folders that `within` can name."""
        with self._current() as (transaction, snapshot):
            parents = {file.rpartition("/")[0] or file for file in snapshot.files(transaction)}
        return sorted({parent.rsplit("/", up)[0] for parent in parents for up in range(parent.count("/") + 1)})

    def scheme(self) -> str:
        with self._current() as (_, snapshot):
            return snapshot.manifest.settings.scheme

    def info(self) -> IndexInfo:
        with self._current() as (_, snapshot):
            manifest = snapshot.manifest
        return IndexInfo(
            documents=manifest.documents,
            passages=manifest.passages,
            segments=len(manifest.segments),
            bytes=self.path.expanduser().stat().st_size,
            language=manifest.settings.language,
            prune=manifest.settings.prune,
            scheme=manifest.settings.scheme,
            format=FORMAT_VERSION,
            sources=[
                SourceInfo(source.name, source.path and str(path_of(source.path)), source.file_count)
                for source in manifest.sources
            ],
        )

    @contextmanager
    def _current(self) -> Iterator[tuple[lmdb.Transaction, Snapshot]]:
        store = self._store
        if store is None:
            raise IndexFileError(f"{self.path} has been closed")
        with store.reading() as transaction:
            version = (store.openings, bytes(transaction.get(MANIFEST_KEY, b"")))
            if self._snapshot is None or version != self._version:
                earlier = self._snapshot if version[0] == self._version[0] else None
                snapshot = Snapshot(transaction, read_manifest(store, transaction), earlier)
                paper = snapshot.manifest.settings.scheme == "paper"
                self._searcher = (
                    PaperSearcher(transaction, snapshot) if paper else Searcher(snapshot.manifest, snapshot.segments)
                )
                self._stale = frozenset(snapshot.manifest.stale)
                self._deleted, self._scope = snapshot.passages_outside(snapshot.live), None
                self._snapshot, self._version = snapshot, version
            yield transaction, self._snapshot
