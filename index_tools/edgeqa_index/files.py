"""Opening files as people have them: compressed or not, in whatever encoding they were saved."""

import bz2
import gzip
import io
import json
import lzma
import math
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
_LONG_LINE = 16 * limits.MB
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
    def __init__(self, file: IO[bytes], path: Path, tally: Tally | None, by_line: bool) -> None:
        self._file, self._tally, self._given = file, tally, 0
        self._line_start: float = 0 if by_line else math.inf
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
        if self._given - self._line_start > _LONG_LINE:
            self._check_line(bytes(buffer[:count]))
        if self._tally:
            self._tally(self._file.tell())
        return count

    def _check_line(self, part: bytes) -> None:
        """Here, and not line by line, so that a reader of lines need not leave C."""
        if b"\n" in part or b"\r" in part:
            self._line_start = self._given
        limits.check_size(int(self._given - self._line_start), limits.JSON_BYTES, "one of its lines")


@contextmanager
def open_bytes(path: Path, tally: Tally | None = None, by_line: bool = False) -> Iterator[io.BufferedReader]:
    with path.open("rb", buffering=0) as file:
        size = limits.MB if is_compressed(path) else min(limits.MB, path.stat().st_size + 1)
        yield io.BufferedReader(_Unpacked(file, path, tally, by_line), size)


def head(path: Path, size: int) -> bytes:
    with open_bytes(path) as file:
        return file.read(size if is_compressed(path) else min(size, path.stat().st_size))


def encoding_of(sample: bytes) -> str:
    import chardet

    name = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if name is None:
        raise InputError("it is not text")
    return "utf-8" if name == "ascii" else name


@contextmanager
def open_text(path: Path, tally: Tally | None = None, by_line: bool = True) -> Iterator[io.TextIOWrapper]:
    """With every kind of line end as "\\n". What is to be read `by_line` may not have an endless one."""
    encoding = encoding_of(head(path, _SAMPLE_BYTES))
    with open_bytes(path, tally, by_line) as file, _decoding(encoding):
        text = io.TextIOWrapper(file, encoding)
        text._CHUNK_SIZE = 1 << 18  # type: ignore[attr-defined]
        yield text


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    """As `open_text` gives it, but whole, which is several times faster."""
    if not is_compressed(path):
        limits.check_size(path.stat().st_size, limit)
    limits.check_size(len(data := head(path, limit + 1)), limit)
    with _decoding(encoding := encoding or encoding_of(data)):
        text = data.decode(encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n") if b"\r" in data else text


@contextmanager
def _decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"it starts as {encoding} but does not stay so: save it as UTF-8") from error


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
