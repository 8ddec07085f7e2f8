"""Plain text of any size."""

from collections.abc import Iterator

from edgeqa.documents import Section
from edgeqa_index.files import open_text
from edgeqa_index.formats import name_as_title
from edgeqa_index.formats.base import File, Item, Parsed
from edgeqa_index.formats.wrapping import mend

_CHARACTERS_AT_ONCE = 1 << 18


def items(file: File) -> Iterator[Item]:
    yield Item(file.id, file.digest, Parsed(name_as_title(file.path), _pieces(file)))


def _pieces(file: File) -> Iterator[Section]:
    with open_text(file.path, file.tally, by_line=False) as stream:
        held = stream.read(_CHARACTERS_AT_ONCE)
        while piece := stream.read(_CHARACTERS_AT_ONCE):
            gap = held.rfind("\n\n", len(held) // 2)
            cut = gap if gap > 0 else len(held)
            yield Section(mend(held[:cut]))
            held = held[cut:] + piece
    yield Section(mend(held))
