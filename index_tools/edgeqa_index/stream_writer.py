"""Appending to a stream of the store, in transactions small enough to keep memory flat."""

from edgeqa.index.store import Store
from edgeqa.index.streams import CHUNK_BYTES, chunks, stream_name

_COMMIT_CHUNKS = 256  # 8 MB


class StreamWriter:
    def __init__(self, store: Store, number: int, name: str) -> None:
        self.offsets = [0]  # where each frame starts, and the last one ends
        self._store = store
        self._stream = stream_name(number, name)
        self._held = bytearray()
        self._chunks = 0

    def append(self, frame: bytes) -> None:
        self._held += frame
        self.offsets.append(self.offsets[-1] + len(frame))
        while len(self._held) >= _COMMIT_CHUNKS * CHUNK_BYTES:
            self._store.write(self._take(_COMMIT_CHUNKS * CHUNK_BYTES))

    def remainder(self) -> list[tuple[bytes, bytes]]:
        """The values not yet written, for the caller to commit with others."""
        return self._take(len(self._held))

    def _take(self, size: int) -> list[tuple[bytes, bytes]]:
        values = list(chunks(self._stream, self._chunks, bytes(self._held[:size])))
        del self._held[:size]
        self._chunks += len(values)
        return values


def whole_stream(number: int, name: str, frame: bytes) -> list[tuple[bytes, bytes]]:
    return list(chunks(stream_name(number, name), 0, frame))
