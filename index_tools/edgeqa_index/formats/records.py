"""Records with named fields, from JSON or a table.

Those with a text field are documents, one each. Any others are the rows of one document, each written out
with its field names so that it can be asked about.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from edgeqa.documents import Section
from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.formats import name_as_title
from edgeqa_index.formats.base import File, Item, Parsed, record_item, spaced
from edgeqa_index.formats.outline import row_text

_USUAL = {
    "id": ("id", "docid", "documentid", "uid", "uuid"),
    "title": ("title", "headline", "heading", "subject", "name", "question"),
    "text": ("text", "contents", "content", "body", "passage", "article", "fulltext"),
}


def record_items(file: File, records: Iterable[tuple[str, dict[str, Any]]], caption: str = "") -> Iterator[Item]:
    """`records` come with where they are, such as "line 3". The first one decides what kind they are."""
    records = iter(records)
    first = next(records, None)
    if first is None:
        return
    records = chain([first], records)
    if not file.fields.text and _field_names(file, tuple(first[1]), first[0])["text"] is None:
        rows = (Section(written_out(record), where) for where, record in records)
        sections = spaced(chain([Section(caption)], rows))
        yield Item(file.id, file.digest, Parsed(name_as_title(file.path), sections))
        return
    keys = None
    for where, record in records:
        if keys != (keys := tuple(record)):
            names = _field_names(file, keys, where)
        if names["text"] is None:
            raise InputError(f"{where} has no text field, though {first[0]} has")
        id, title, text = (_as_text(record[name]) if name else "" for name in names.values())
        yield record_item(id.strip() or f"{file.id}#{where.rpartition(' ')[2]}", title.strip(), text, where)


def _field_names(file: File, keys: tuple[str, ...], where: str) -> dict[str, str | None]:
    present = {_bare(key): key for key in reversed(keys)}
    names = {}
    for role, usual in _USUAL.items():
        given = getattr(file.fields, role)
        names[role] = next((present[name] for name in ([_bare(given)] if given else usual) if name in present), None)
        if given and names[role] is None:
            raise InputError(f"{where} has no field {given!r}; it has {', '.join(keys)}")
    return names


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def written_out(record: dict[str, Any]) -> str:
    facts = [(name, value if isinstance(value, str) else _as_text(value, ", ")) for name, value in record.items()]
    return row_text([name.replace("_", " ") for name, _ in facts], [value.strip() for _, value in facts])


def _as_text(value: Any, between: str = "\n\n", depth: int = 0) -> str:
    if isinstance(value, str):
        return value
    if depth > limits.NESTING:
        raise InputError(f"its values nest deeper than the limit of {limits.NESTING}")
    if isinstance(value, list):
        return between.join(_as_text(part, between, depth + 1) for part in value)
    if isinstance(value, dict):
        parts = [_as_text(part, ", ", depth + 1) for part in value.values()]
        return row_text([name.replace("_", " ") for name in value], parts).removesuffix(".")
    return "" if value is None or value != value else str(value)  # NaN is a missing value
