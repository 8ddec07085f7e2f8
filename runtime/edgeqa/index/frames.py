"""Every stored value is a zstd frame with a checksum, so that damage is an error and never a wrong answer."""

import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
import zstandard


class DamageError(Exception):
    """Stored bytes are not what was written. The store adds the file's name."""


class _Codecs(threading.local):
    def __init__(self) -> None:
        # Numbers have few repeats to find: this leaves the work to the entropy coder, which decodes fastest.
        parameters = zstandard.ZstdCompressionParameters(
            strategy=zstandard.STRATEGY_FAST, min_match=7, hash_log=8, window_log=17, write_checksum=1
        )
        self.numbers = zstandard.ZstdCompressor(compression_params=parameters)
        self.general = zstandard.ZstdCompressor(write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()
_MAX_FRAME = 1 << 31


def pack(data: bytes) -> bytes:
    return _codecs.general.compress(data)


def pack_parts(parts: Iterable[bytes]) -> bytes:
    """One frame, in which each part has its own entropy code."""
    parts = list(parts)
    stream = _codecs.numbers.compressobj(sum(map(len, parts)))
    blocks = [stream.compress(part) + stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK) for part in parts[:-1]]
    return b"".join([*blocks, stream.compress(parts[-1]), stream.flush()])


def unpack(frame: bytes, decompressor: zstandard.ZstdDecompressor | None = None) -> bytes:
    try:
        if not 0 <= zstandard.frame_content_size(frame) < _MAX_FRAME or not frame[4] & 4:  # the checksum flag
            raise DamageError("a value has a damaged header")
        return (decompressor or _codecs.decompressor).decompress(frame)
    except (zstandard.ZstdError, MemoryError) as error:
        raise DamageError(f"a value fails its checksum ({error})") from error


def pack_json(value: Any) -> bytes:
    return pack(orjson.dumps(value))


def unpack_json(frame: bytes) -> Any:
    return orjson.loads(unpack(frame))


def pack_arrays(arrays: dict[str, np.ndarray]) -> bytes:
    """A line of JSON that names the arrays, then their bytes, each padded to a multiple of 8."""
    header = orjson.dumps([(name, array.dtype.str, len(array)) for name, array in arrays.items()]) + b"\n"
    parts = [header, *(array.tobytes() for array in arrays.values())]
    return pack(b"".join(part + bytes(-len(part) % 8) for part in parts))


def unpack_arrays(frame: bytes) -> dict[str, np.ndarray]:
    data = unpack(frame)
    offset = data.index(b"\n") + 1
    arrays = {}
    for name, dtype, count in orjson.loads(data[:offset]):
        offset += -offset % 8
        arrays[name] = np.frombuffer(data, dtype, count, offset)
        offset += arrays[name].nbytes
    return arrays
