"""Plain text of any size."""

from collections.abc import Iterator

from edgeqa.documents import Section
from edgeqa_index.files import open_text
from edgeqa_index.formats import titled
from edgeqa_index.formats.base import File, Item, Parsed
from edgeqa_index.formats.wrapping import mend

_CHARACTERS_AT_ONCE = 1 << 18


def items(file: File) -> Iterator[Item]:
    yield Item(file.id, file.digest, Parsed(titled("", file.path), _pieces(file)))


def _pieces(file: File) -> Iterator[Section]:
    held = ""
    with open_text(file.path, file.tally) as stream:
        while piece := stream.read(_CHARACTERS_AT_ONCE):
            cut = len(held) // 2 < (gap := held.rfind("\n\n")) and gap
            ready, held = (held[:cut], held[cut:] + piece) if cut else (held, piece)
            yield Section(mend(ready))
    yield Section(mend(held))
