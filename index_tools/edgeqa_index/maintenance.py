"""Changes to an index that read no source: remove, re-point and compact."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from edgeqa.errors import InputError
from edgeqa.index.manifest import Manifest, Settings
from edgeqa.index.scope import documents_named, files_named
from edgeqa.index.segment import name_hash
from edgeqa.index.store import check_magic
from edgeqa_index.merging import merged, stored_fragments
from edgeqa_index.writer import Writer, resolved, writer_lock


def remove(index: str | os.PathLike[str], ids: str | Iterable[str]) -> int:
    """Removes documents by id, or whole files, folders or sources by name. Returns how many documents went.

    A document from a file stays out until that file changes. Its text stays in the index file until `compact`.
    """
    path, names = _existing(index), [ids] if isinstance(ids, str) else list(ids)
    with writer_lock(path), Writer(path) as writer:
        held = writer.holdings(writer.manifest.segments)
        with writer.store.reading() as transaction:
            chosen = np.concatenate([np.empty(0, bool), *documents_named(transaction, held.snapshot, names)])
            files = {file for name in names for file in files_named(transaction, held.snapshot, name)}
        roots = {resolved(name) for name in names if "\0" not in name and "/" in name}
        sources = [s for s in writer.sources() if s.name not in names and s.root not in roots]
        segments = merged(writer, writer.with_deletions(held, held.live & ~chosen), None)
        writer.commit(segments, sources, set(writer.manifest.stale) - files)
        return held.count(chosen)


def repoint(index: str | os.PathLike[str], source: str, path: str | os.PathLike[str]) -> None:
    """Records where a source is now. Its documents keep their ids."""
    index, root = _existing(index), resolved(path)
    if not root.exists():
        raise InputError(f"{root} does not exist")
    with writer_lock(index), Writer(index) as writer:
        sources = writer.sources()
        if source not in (names := [known.name for known in sources]):
            raise InputError(f"{index} has no source named {source!r}; it has {', '.join(names) or 'none'}")
        for known in sources:
            if known.name == source:
                known.root, known.stored = root, None
            elif known.root == root:
                raise InputError(f"{root} is the source {known.name!r} already")
        writer.commit(writer.manifest.segments, sources, writer.manifest.stale)


def compact(index: str | os.PathLike[str], *, threads: int | None = None) -> None:
    """Rewrites the index from its live text alone, so that it is as small as a fresh one and holds nothing removed."""
    path = _existing(index)
    with writer_lock(path):
        rewrite(path, path, None, threads)


def rewrite(
    path: Path, target: Path, settings: Settings | None, threads: int | None, keep_paths: bool = True
) -> Manifest:
    """The caller holds the writer's lock on `path`."""
    with Writer(path) as old, Writer(target, settings or old.manifest.settings) as new:
        held = old.holdings(old.manifest.segments)
        segments = new.write(stored_fragments(old.store, held), threads, resumable=False)
        sources = [replace(source, stored=None) for source in old.sources()]
        if not keep_paths:  # nor the names of files that were skipped or removed
            present = set(held.files[held.live].tolist())
            for source in sources:
                source.root, source.options = None, {}
                source.files = {file: entry for file, entry in source.files.items() if name_hash(file) in present}
        return new.commit(segments, sources, old.manifest.stale)


def _existing(index: str | os.PathLike[str]) -> Path:
    check_magic(path := resolved(index))
    return path
