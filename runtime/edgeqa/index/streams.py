"""Byte streams in LMDB. A numbered object is a few named streams, each cut into values that fill whole pages."""

from collections.abc import Iterator

import lmdb

from edgeqa.index.frames import DamageError

CHUNK_BYTES = 8 * 4096 - 16  # less LMDB's page header; reading a value touches all of its pages


def stream_name(number: int, name: str) -> bytes:
    return f"{number:010d}/{name}/".encode()


def object_number(key: bytes) -> int | None:
    return int(key[:10]) if key[:10].isdigit() else None


def chunks(stream: bytes, first: int, data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Keys and values for data that starts at chunk `first`."""
    for number, start in enumerate(range(0, len(data), CHUNK_BYTES), first):
        yield stream + number.to_bytes(4, "big"), data[start : start + CHUNK_BYTES]


def read_range(transaction: lmdb.Transaction, stream: bytes, start: int, end: int) -> bytes:
    parts = []
    while start < end:
        number, offset = divmod(start, CHUNK_BYTES)
        chunk = transaction.get(stream + number.to_bytes(4, "big"))
        if chunk is None or len(chunk) <= offset:
            raise DamageError(f"part of {stream.decode()} is missing")
        parts.append(chunk[offset : offset + end - start])
        start += len(parts[-1])
    return b"".join(parts)


def read_whole(transaction: lmdb.Transaction, stream: bytes) -> bytes:
    """For a stream that is one frame, whose checksum shows whether anything is missing."""
    parts: list[bytes | memoryview] = []
    while (chunk := transaction.get(stream + len(parts).to_bytes(4, "big"))) is not None:
        parts.append(chunk)
    if not parts:
        raise DamageError(f"{stream.decode()} is missing")
    return b"".join(parts)
