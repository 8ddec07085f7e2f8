"""What the formats share.

A format is a module with one of two functions. `parse(path)` turns a file into one `Parsed` document, in a
worker process. `items(file)` streams a file's documents in the building process, and may leave the slow part
of each to a worker, as a `Job`. Either raises `InputError` with the reason why it cannot.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import mmh3

from edgeqa.documents import Section


@dataclass(frozen=True)
class Fields:
    """The names of a record's fields, where they are not the usual ones."""

    id: str | None = None
    title: str | None = None
    text: str | None = None


@dataclass(frozen=True)
class File:
    path: Path
    id: str
    size: int
    modified: int  # nanoseconds
    fields: Fields = field(default_factory=Fields)
    tally: Callable[[int], None] | None = None

    @property
    def digest(self) -> int:
        return digest(f"{self.size} {self.modified} {self.fields}")


class Parsed(NamedTuple):
    title: str
    sections: Iterable[Section]  # end to end, they are the stored text
    note: str = ""  # what had to be left out


class Job(NamedTuple):
    work: Callable[..., Parsed]  # a module's own function, so that a worker can import it
    arguments: tuple[Any, ...]
    size: int  # bytes, which earn it time


class Item(NamedTuple):
    id: str
    digest: int  # an item whose digest is in the index already is not parsed again
    content: Parsed | Job
    where: str = ""  # "line 12", for messages


def digest(*parts: str) -> int:
    hasher = mmh3.mmh3_x64_128()
    for part in parts:
        hasher.update(part.encode(errors="replace"))
        hasher.update(b"\xff")
    return hasher.utupledigest()[0]


def record_item(id: str, title: str, text: str, where: str) -> Item:
    return Item(id, digest(title, text), Parsed(title, [Section(text)]), where)


def spaced(sections: Iterable[Section]) -> Iterator[Section]:
    """With a blank line after each but the last, and without the empty ones."""
    held = None
    for section in sections:
        if section.text.strip():
            if held:
                yield Section(held.text + "\n\n", held.location)
            held = section
    if held:
        yield held
