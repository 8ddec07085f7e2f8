"""Checking every byte that an index, or a bundle, relies on."""

import hashlib
import os
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

from edgeqa.bundles import BUNDLE_CHECKSUMS, locate
from edgeqa.errors import IndexFileError
from edgeqa.index.frames import unpack
from edgeqa.index.snapshot import Snapshot
from edgeqa.index.store import Store, check_magic, structure_problems
from edgeqa.index.streams import read_range, stream_name
from edgeqa.index.view import read_manifest
from edgeqa_index.writer import resolved, writer_lock

_FRAMES_AT_ONCE = 500  # in one transaction, so that this process's other readers keep their turn


def verify(index: str | os.PathLike[str]) -> list[str]:
    """What is wrong with an index or bundle; nothing if it is sound. Damage never makes this raise."""
    given = resolved(index)
    path, bundled = locate(given)
    if bundled:
        return _bundle_problems(given)
    if not path.is_file():
        check_magic(path)
    try:
        check_magic(path)
    except IndexFileError as error:
        return [f"{error}, or its header is damaged"]
    with ExitStack() as stack:
        if os.access(path.parent, os.W_OK):  # the checks need a file at rest
            stack.enter_context(writer_lock(path))
        if problems := structure_problems(path):
            return problems
        store = Store.open(path)
        stack.callback(store.close)
        try:
            _read_everything(store)
        except IndexFileError as error:
            return [str(error)]
    return []


def _read_everything(store: Store) -> None:
    with store.reading() as transaction:
        snapshot = Snapshot(transaction, read_manifest(store, transaction))
        snapshot.files(transaction)
        for segment in snapshot.segments:
            segment.catalogue(transaction)
    for segment in snapshot.segments:
        tables = segment.tables
        for first in range(0, blocks := len(tables.block_offsets) - 1, _FRAMES_AT_ONCE):
            with store.reading() as transaction:
                for block in range(first, min(first + _FRAMES_AT_ONCE, blocks)):
                    segment.block(transaction, block)
        for name, offsets in (("frequent", tables.frequent_offsets), ("rare", tables.bucket_offsets)):
            for first in range(0, len(offsets), _FRAMES_AT_ONCE):
                with store.reading() as transaction:
                    for start, end in pairwise(offsets[first : first + _FRAMES_AT_ONCE + 1].tolist()):
                        if end > start:
                            unpack(read_range(transaction, stream_name(segment.number, name), start, end))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _bundle_problems(folder: Path) -> list[str]:
    problems = []
    for line in (folder / BUNDLE_CHECKSUMS).read_text(encoding="utf-8", errors="replace").splitlines() or [""]:
        expected, _, name = line.partition("  ")
        with suppress(OSError, ValueError):
            if (folder / name).resolve().is_relative_to(folder) and sha256(folder / name) == expected:
                continue
        problems.append(f"{folder / name} is missing, or does not match its checksum")
    return problems
