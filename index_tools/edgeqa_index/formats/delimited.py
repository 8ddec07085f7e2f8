"""CSV and TSV as spreadsheets save them, and DPR's passage file."""

import _csv
import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise, repeat

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.files import open_text, plain_suffix
from edgeqa_index.formats.base import File, Item
from edgeqa_index.formats.records import record_items

_SAMPLE_LINES = 200
_LONE_NAMES = ("text", "question")  # a single column that starts with anything else has no header


def items(file: File) -> Iterator[Item]:
    with open_text(file.path, file.tally) as stream:
        yield from record_items(file, *read_table(stream, plain_suffix(file.path)))


def read_table(lines: Iterator[str], suffix: str) -> tuple[Iterator[tuple[str, dict[str, str]]], str]:
    """Each row's place and its cells by their names, and whatever title stands above the header."""
    sample = list(islice(lines, _SAMPLE_LINES))
    separators = ",;\t|" if suffix == ".csv" else "\t,;|"
    # Quotes are honoured unless that breaks the file, as it does where a TSV's text merely starts with one.
    dialects = [
        (separator, quoting) for separator in separators for quoting in (True, False)[: 1 + (separator == "\t")]
    ]
    dialect = max(dialects, key=lambda dialect: _regularity(_sample_rows(sample, *dialect)))
    rows = _sample_rows(sample, *dialect)
    width = max((_filled(row) for row in rows), default=0)
    above = _header_row(rows, width)
    if above is None:
        return iter(()), ""
    titles = [" ".join(filter(None, row)) for row in rows[:above] if any(row) and not row[0].startswith("sep=")]
    header = _distinct_names(rows[above])
    if (width == 1 and header[0].lower() not in _LONE_NAMES) or all(
        not any(map(str.isalpha, name)) for name in rows[above]
    ):
        header, above, titles = (_distinct_names([""] * width), -1, [])  # a plain list, or figures without names
    return _records(chain(sample, lines), dialect, header, above + 1), "\n".join(titles)


def _records(
    text: Iterable[str], dialect: tuple[str, bool], header: list[str], skipped: int
) -> Iterator[tuple[str, dict[str, str]]]:
    number = skipped
    try:
        for number, row in enumerate(islice(_reader(text, *dialect), skipped, None), skipped + 1):
            if len(row) > len(header) and any(row[len(header) :]):
                raise InputError(
                    f"row {number} has {len(row)} cells under a header of {len(header)}: "
                    f"put quotes around a cell that contains {dialect[0]!r}"
                )
            if any(map(str.strip, row)):
                yield f"row {number}", dict(zip(header, chain(row, repeat("")), strict=False))
    except csv.Error as error:
        raise InputError(f"row {number + 1} is malformed ({error}): check its quotes") from None


def _reader(text: Iterable[str], separator: str, quoting: bool) -> _csv.Reader:
    if csv.field_size_limit() < limits.MARKUP_BYTES:  # the module has only this one, for all its readers
        csv.field_size_limit(limits.MARKUP_BYTES)
    style = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    return csv.reader(text, delimiter=separator, quoting=style, skipinitialspace=True, strict=True)  # type: ignore[arg-type]


def _sample_rows(sample: list[str], separator: str, quoting: bool) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):  # the sample may end inside a cell
        for row in _reader(sample, separator, quoting):
            rows.append([cell.strip() for cell in row])
    return rows


def _regularity(rows: list[list[str]]) -> tuple[float, int]:
    """The right separator gives most rows the same number of cells, and more than one."""
    widths = Counter(len(row) for row in rows if any(row))
    width, count = max(((w, n) for w, n in widths.items() if w > 1), key=lambda pair: pair[::-1], default=(0, 0))
    return count / (widths.total() + 1) * (1 + 0.01 * min(count, 5)), width


def _header_row(rows: list[list[str]], width: int) -> int | None:
    """The first row that is not a title: those are short of cells, or stand apart from a fuller row of names."""
    lengths = Counter(len(row) for row in rows if _filled(row) > 1)
    usual = max(lengths, key=lambda length: (lengths[length], length), default=1)
    filled = [at for at, row in enumerate(rows) if _filled(row) >= min(width, max(2, (width + 1) // 2)) and any(row)]
    for at, following in pairwise(filled):
        row, below = rows[at], rows[following]
        names_below = _filled(below) > _filled(row) and not any(map(str.isdecimal, "".join(below)))
        if not (names_below and (len(row) < usual or not row[-1])):
            return at
    return filled[-1] if filled else None


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _distinct_names(row: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for column, name in enumerate(row, 1):
        names[name if name and name not in names else f"{name or 'column'} {column}"] = None
    return list(names)
