"""The one writer of an index: its lock, its draft, and the switch that makes a change live."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import filelock
import numpy as np

from edgeqa.errors import IndexFileError
from edgeqa.index.file_table import encode_files, read_files
from edgeqa.index.frames import pack_arrays
from edgeqa.index.manifest import MANIFEST_KEY, PENDING_KEY, Manifest, SegmentEntry, Settings, SourceEntry
from edgeqa.index.snapshot import Snapshot
from edgeqa.index.store import Store, check_magic
from edgeqa.index.streams import object_number
from edgeqa.index.view import read_manifest
from edgeqa_index.batches import Fragment
from edgeqa_index.holdings import Holdings
from edgeqa_index.pipeline import write_segments
from edgeqa_index.planning import Source
from edgeqa_index.stream_writer import whole_stream

WAIT_SECONDS = 5.0  # for another writer, before giving up


@contextmanager
def writer_lock(path: Path) -> Iterator[None]:
    """Also turns the errors of a full or read-only disk into ours."""
    if path.exists():
        check_magic(path)
    elif not path.parent.is_dir():
        raise IndexFileError(f"cannot write {path}: the folder {path.parent} does not exist")
    try:
        with filelock.FileLock(f"{path}-writer", timeout=WAIT_SECONDS):
            yield
    except filelock.Timeout:
        raise IndexFileError(f"{path} is being updated by another program: try again when it is done") from None
    except OSError as error:
        if error.filename and not str(error.filename).startswith(str(path)):
            raise
        raise IndexFileError(f"cannot write {path}: {error.strerror}. The index is as it was") from error


def resolved(index: str | os.PathLike[str]) -> Path:
    return Path(index).expanduser().resolve()


class Writer:
    """Hold `writer_lock` throughout. Nothing is visible to readers before `commit`.

    With `fresh` settings it starts from nothing, in a draft beside the index that replaces it at the commit.
    """

    def __init__(self, path: Path, fresh: Settings | None = None) -> None:
        self.path = path
        self._draft = Path(f"{path}-draft") if fresh else None
        self.store = self._open_draft(fresh) if fresh else Store.open(path)
        self._values: list[tuple[bytes, bytes]] = []
        self._loaded: Snapshot | None = None
        self._closed = False
        try:
            with self.store.reading() as transaction:
                self.manifest = read_manifest(self.store, transaction)
                frame = transaction.get(PENDING_KEY)
                pending = Manifest.decode(bytes(frame), path) if frame else self.manifest
            self.pending = pending.segments if frame else []  # finished by an update that was interrupted
            self._next_number = max(pending.next_number, self.manifest.next_number)
            self._sweep()
        except BaseException:
            self.store.close()
            raise

    def holdings(self, segments: list[SegmentEntry]) -> Holdings:
        with self.store.reading() as transaction:
            self._loaded = Snapshot(transaction, replace(self.manifest, segments=segments), self._loaded)
            return Holdings.of(transaction, self._loaded)

    def sources(self) -> list[Source]:
        with self.store.reading() as transaction:
            return [Source.remembered(entry, read_files(transaction, entry)) for entry in self.manifest.sources]

    def write(self, fragments: Iterable[Fragment], threads: int | None, resumable: bool) -> list[SegmentEntry]:
        written: list[SegmentEntry] = []
        settings = self.manifest.settings
        for entry in write_segments(fragments, self.store, settings, self._number, self.path.parent, threads):
            if resumable:
                pending = Manifest(settings, [*self.pending, entry], next_number=self._next_number)
                self.store.write([(PENDING_KEY, pending.encode())])
                self.pending = pending.segments
            written.append(entry)
        return written

    def with_deletions(self, holdings: Holdings, live: np.ndarray) -> list[SegmentEntry]:
        """The segments with only these entries live, less those that have none left."""
        entries, snapshot = [], holdings.snapshot
        for entry, segment, was, now in zip(
            snapshot.manifest.segments, snapshot.segments, snapshot.live, holdings.by_segment(live), strict=True
        ):
            if now.any() and (was != now).any():
                number, sizes = self._number(), np.diff(segment.tables.document_starts)
                frame = pack_arrays({"documents": np.flatnonzero(~now).astype(np.int32)})
                self.store.write(whole_stream(number, "deleted", frame))
                entry = replace(entry, deleted=number, deleted_passages=int(sizes[~now].sum()))
            if now.any():
                entries.append(entry)
        return entries

    def commit(self, segments: list[SegmentEntry], sources: list[Source], stale: Iterable[str]) -> Manifest:
        holdings = self.holdings(segments)
        entries = [source.stored or self._store_source(source) for source in sources]
        manifest = replace(
            self.manifest,
            segments=segments,
            sources=entries,
            stale=sorted(stale),
            documents=holdings.count(holdings.live),
            next_number=self._next_number,
        )
        if manifest != self.manifest or self.pending:
            self.store.write([*self._values, (MANIFEST_KEY, manifest.encode())], [PENDING_KEY])
        self.manifest, self.pending = manifest, []
        with suppress(IndexFileError):  # the change is live; on a full disk, the next writer sweeps
            self._sweep()
        if self._draft:
            self.store.close()
            self._closed = True
            if self.path.exists():
                self._draft.chmod(self.path.stat().st_mode & 0o777)
            target = Store.open(self.path)
            try:
                target.replace_with(self._draft)
            finally:
                target.close()
        return manifest

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._closed:
            self.store.close()
        if self._draft:
            Path(f"{self._draft}-lock").unlink(missing_ok=True)
            if not self.pending:
                self._draft.unlink(missing_ok=True)

    def _open_draft(self, settings: Settings) -> Store:
        """Takes up an interrupted first build's draft if it has the same settings; any other is started again."""
        assert self._draft is not None
        store = Store.open(self._draft)
        try:
            if self._draft.exists() and self._draft.stat().st_size:
                check_magic(self._draft)
                with suppress(IndexFileError), store.reading() as transaction:
                    if not self.path.exists() and read_manifest(store, transaction) == Manifest(settings):
                        return store
            store.create()
            store.write([(MANIFEST_KEY, Manifest(settings).encode())])
        except BaseException:
            store.close()
            raise
        return store

    def _number(self) -> int:
        self._next_number += 1
        return self._next_number - 1

    def _store_source(self, source: Source) -> SourceEntry:
        number = self._number()
        self._values += whole_stream(number, "files", encode_files(source.files))
        path = source.root.as_uri() if source.root else ""
        return SourceEntry(source.name, path, number, len(source.files), source.options)

    def _sweep(self) -> None:
        """Deletes the objects that no manifest names: replaced ones, and those that a killed writer left."""
        live = self.manifest.objects | {entry.number for entry in self.pending}
        dead = []
        with self.store.reading() as transaction:
            cursor = transaction.cursor()
            found = cursor.first()
            while found and (number := object_number(key := bytes(cursor.key()))) is not None:
                if number not in live:
                    dead.append(key)
                found = cursor.set_range(b"%010d" % (number + 1)) if number in live else cursor.next()
        if dead:
            self.store.write(deletions=dead)
