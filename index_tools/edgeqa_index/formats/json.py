"""JSON and JSON lines, which include WikiExtractor's --json output."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.files import json_lines, open_text, parse_json, plain_suffix, read_text
from edgeqa_index.formats.base import File, Item
from edgeqa_index.formats.records import record_items, written_out

_GLANCE = 1000  # characters
_LONGEST_CAPTION = 300  # characters; with more beside it, a list is part of one record and not a collection


def items(file: File) -> Iterator[Item]:
    """Each kind is often saved under the other's suffix, so the first lines decide."""
    with open_text(file.path, file.tally) as stream:
        opening = [stream.read(_GLANCE)]
        if not opening[0].lstrip().startswith("["):
            opening = io.StringIO(opening[0] + stream.readline()).readlines()
            opening += islice(stream, 2)
            if plain_suffix(file.path) != ".json" or _starts_with_a_whole_object(opening):
                numbered = json_lines(chain(opening, stream))
                yield from record_items(file, ((f"line {number}", record) for number, record in numbered))
                return
    beside, records = _records(parse_json(read_text(file.path, limits.JSON_BYTES, stream.encoding)))
    yield from record_items(file, ((f"row {number}", record) for number, record in enumerate(records, 1)), beside)


def _starts_with_a_whole_object(opening: list[str]) -> bool:
    """And goes on after it."""
    filled = [line for line in opening if not line.isspace()]
    with suppress(InputError):
        return len(filled) > 1 and isinstance(parse_json(filled[0]), dict)
    return False


def _records(value: Any) -> tuple[str, list[dict[str, Any]]]:
    """A list of records may stand alone, in a wrapper whose other values become a caption, or under their ids."""
    if isinstance(value, list):
        return "", [part if isinstance(part, dict) else {"": part} for part in value]
    if not isinstance(value, dict):
        return "", [{"": value}]
    if value and all(isinstance(part, dict) for part in value.values()):
        return "", [{"id": key} | part for key, part in value.items()]
    lists = [key for key, part in value.items() if part and isinstance(part, list) and isinstance(part[0], dict)]
    others = {key: part for key, part in value.items() if key not in lists}
    if len(lists) == 1 and len(caption := written_out(others)) < _LONGEST_CAPTION:
        return caption, _records(value[lists[0]])[1]
    return "", [value]
