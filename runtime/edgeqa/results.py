"""What searching and asking return."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A stretch of a stored document, or of the text given to `Reader.read`."""

    passage: str
    document_id: str = ""
    title: str = ""
    location: str = ""  # a page, slide, chapter, heading or row, where there is one
    passage_offset: int = 0  # where the passage starts in the document
    file: str = ""  # the id of the file that the document came from, if any
    date: str = ""  # when that file was last changed, as YYYY-MM-DD
    stale: bool = False  # the file has changed since, and could not be read again


@dataclass(frozen=True, kw_only=True)
class Hit(Passage):
    score: float


@dataclass(frozen=True, kw_only=True)
class Answer(Passage):
    """`passage[start:end] == text`, always."""

    text: str
    confidence: float
    start: int
    end: int


def clean_text(text: str) -> str:
    """With each lone surrogate, which UTF-8 cannot carry, replaced by one character."""
    return text if text.isascii() else text.encode(errors="replace").decode()
