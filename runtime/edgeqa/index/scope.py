"""What a user means by naming a document, file, folder or source."""

from pathlib import Path

import lmdb
import numpy as np

from edgeqa.errors import InputError
from edgeqa.index.file_table import path_of
from edgeqa.index.segment import name_hash
from edgeqa.index.snapshot import Snapshot


def files_named(transaction: lmdb.Transaction, snapshot: Snapshot, name: str) -> list[str]:
    """Ids of the files at or below a name, which is the start of their ids or else a path on disk."""
    files = snapshot.files(transaction)
    if name in files:
        return [name]
    prefixes = [name.rstrip("/")]
    if name and not any(file.startswith(f"{prefixes[0]}/") for file in files):
        path = Path(name).expanduser().resolve() if "\0" not in name else Path()
        for source in snapshot.manifest.sources:
            if source.path and path.is_relative_to(root := path_of(source.path)):
                prefixes.append(Path(source.name, path.relative_to(root)).as_posix())
            elif source.path and root.is_relative_to(path) and "/" in Path(name).as_posix():
                prefixes.append(source.name)
    below = tuple(f"{prefix}/" for prefix in prefixes)
    return [file for file in files if f"{file}/".startswith(below)]


def documents_named(transaction: lmdb.Transaction, snapshot: Snapshot, names: list[str]) -> list[np.ndarray]:
    """For each segment, (documents,) bool. A name is a document's id first; one that means nothing is an error."""
    by_id = snapshot.select(transaction, names, [])
    known: set[int] = set()
    for segment, documents in zip(snapshot.segments, by_id, strict=True):
        known.update(segment.catalogue(transaction).ids[documents].tolist())
    files = []
    for name in names:
        if name_hash(name) not in known:
            if not (named := files_named(transaction, snapshot, name)):
                raise InputError(f"the index has no document, file, folder or source named {name!r}")
            files += named
    return snapshot.select(transaction, names, files) if files else by_id
