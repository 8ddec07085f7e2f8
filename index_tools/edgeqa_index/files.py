"""Opening files as people have them: compressed or not, in whatever encoding they were saved."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from edgeqa.errors import InputError
from edgeqa_index import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Tally = Callable[[int], None]  # is told how far into the file on disk the reading has come

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile(fileobj=file),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
    ".zst": zstd.ZstdFile,
}
_SAMPLE_BYTES = 4 * limits.MB
_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255
    cp1256 cp874 koi8-r cp932 euc-jp gb18030 big5 cp949""".split()


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _DECOMPRESSORS


def plain_path(path: Path) -> Path:
    return path.with_suffix("") if is_compressed(path) else path


def plain_suffix(path: Path) -> str:
    return plain_path(path).suffix.lower()


class _Unpacked(io.RawIOBase):
    def __init__(self, file: IO[bytes], path: Path, tally: Tally | None) -> None:
        self._file, self._tally, self._given = file, tally, 0
        self._stream = _DECOMPRESSORS[path.suffix.lower()](file) if is_compressed(path) else file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._stream.readinto(buffer)  # type: ignore[union-attr]
        except (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
            raise InputError(f"it is truncated or damaged ({error})") from error
        self._given += count
        if self._given > max(limits.COMPRESSION_GRACE, limits.COMPRESSION_RATIO * self._file.tell()):
            raise InputError(f"it unpacks to more than the limit of {limits.COMPRESSION_RATIO} times its size")
        if self._tally:
            self._tally(self._file.tell())
        return count


@contextmanager
def open_bytes(path: Path, tally: Tally | None = None) -> Iterator[io.BufferedReader]:
    with path.open("rb", buffering=0) as file:
        size = limits.MB if is_compressed(path) else min(limits.MB, path.stat().st_size + 1)
        yield io.BufferedReader(_Unpacked(file, path, tally), size)


def head(path: Path, size: int) -> bytes:
    with open_bytes(path) as file:
        return file.read(size)


def encoding_of(sample: bytes) -> str:
    import chardet

    name = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if name is None:
        raise InputError("it is not text")
    return "utf-8" if name == "ascii" else name


@contextmanager
def open_text(path: Path, tally: Tally | None = None) -> Iterator[io.TextIOWrapper]:
    """With every kind of line end as "\\n"."""
    encoding = encoding_of(head(path, _SAMPLE_BYTES))
    with open_bytes(path, tally) as file:
        text = io.TextIOWrapper(file, encoding)
        text._CHUNK_SIZE = 1 << 18  # type: ignore[attr-defined]
        try:
            yield text
        except UnicodeError as error:
            raise InputError(f"it starts as {encoding} but does not stay so: save it as UTF-8") from error


def read_text(path: Path, limit: int) -> str:
    if not is_compressed(path):
        limits.check_size(path.stat().st_size, limit)
    with open_text(path) as file:
        text = file.read(limit + 1)
    limits.check_size(len(text), limit)
    return text


def lines(file: IO[str]) -> Iterator[str]:
    while line := file.readline(limits.JSON_BYTES + 1):
        if len(line) > limits.JSON_BYTES:
            limits.check_size(len(line), limits.JSON_BYTES, "one of its lines")
        yield line


def parse_json(text: str, line: int | None = None) -> Any:
    """As Python writes it, which includes NaN and half of a surrogate pair."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {line or error.lineno} is not valid JSON: {error.msg} at column {error.colno}"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"line {line or 1} is past the limit of nesting, or of digits in a number") from None


def json_lines(text: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Line numbers and objects; blank lines are passed over."""
    for number, line in enumerate(text, 1):
        if not line.isspace():
            if not isinstance(record := parse_json(line, number), dict):
                raise InputError(f"line {number} is not a JSON object")
            yield number, record


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Puts the file's name before what is wrong with it."""
    try:
        yield
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {reason(error)}") from error


def reason(error: Exception) -> str:
    return f"it cannot be read ({error.strerror})" if isinstance(error, OSError) and error.strerror else str(error)
