"""What an index remembers of each source's files."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

import lmdb

from edgeqa.index.frames import pack_json, unpack_json
from edgeqa.index.manifest import SourceEntry
from edgeqa.index.streams import read_whole, stream_name


class FileEntry(NamedTuple):
    path: str  # below the source, percent-encoded so that any name survives; empty if the source is the file
    size: int
    modified: int  # nanoseconds
    fingerprint: int  # of its first bytes, to recognise it after a move
    problem: str = ""  # why it could not be indexed
    note: str = ""  # what was left out of it


def encode_files(files: dict[str, FileEntry]) -> bytes:
    return pack_json({file: tuple(entry) for file, entry in files.items()})


def read_files(transaction: lmdb.Transaction, source: SourceEntry) -> dict[str, FileEntry]:
    """By file id."""
    stored = unpack_json(read_whole(transaction, stream_name(source.files, "files")))
    return {file: FileEntry(*entry) for file, entry in stored.items()}


def path_of(uri: str) -> Path:
    """The inverse of `Path.as_uri`."""
    parts = urlsplit(uri)
    path = os.fsdecode(unquote_to_bytes(parts.path))
    if os.name == "nt":
        return Path(f"//{parts.netloc}{path}" if parts.netloc else path.lstrip("/"))
    return Path(path)
