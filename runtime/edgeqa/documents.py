"""What goes into an index, and what `Library.document` gives back."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    text: str
    location: str = ""


@dataclass(frozen=True)
class Document:
    """Sections are stored with a blank line between them, and may come from a generator."""

    id: str
    title: str
    text: str | Iterable[Section]
