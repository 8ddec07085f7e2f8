"""JSON and JSON lines, which include WikiExtractor's --json output."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.files import json_lines, lines, open_text, plain_suffix, read_text
from edgeqa_index.formats.base import File, Item
from edgeqa_index.formats.records import record_items, written_out

_LONGEST_CAPTION = 300  # characters; with more beside it, a list is part of one record and not a collection


def items(file: File) -> Iterator[Item]:
    if plain_suffix(file.path) != ".json" or _has_a_value_a_line(file):
        return record_items(file, ((f"line {number}", record) for number, record in json_lines(file.path, file.tally)))
    try:
        value = orjson.loads(read_text(file.path, limits.JSON_BYTES))
    except orjson.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    beside, records = _records(value)
    return record_items(file, ((f"row {number}", record) for number, record in enumerate(records, 1)), beside)


def _has_a_value_a_line(file: File) -> bool:
    """JSON lines are often saved as .json."""
    with open_text(file.path) as stream, suppress(orjson.JSONDecodeError):
        filled = (line for line in lines(stream) if not line.isspace())
        first, second = next(filled, ""), next(filled, "")
        return bool(second) and isinstance(orjson.loads(first), dict)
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
