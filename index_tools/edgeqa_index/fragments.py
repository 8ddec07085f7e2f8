"""A document's text, as it streams by, into fragments of bounded size.

The cuts depend on the text alone and not on how it arrived, so that `compact` makes the same passages as a
fresh build does.
"""

from collections.abc import Iterable, Iterator

from edgeqa.index.text import Place
from edgeqa_index.batches import Fragment

LONGEST = 500_000  # characters


def fragments(pieces: Iterable[Fragment]) -> Iterator[Fragment]:
    """Joins pieces that continue each other under one location, then cuts what is too long."""
    held: list[str] = []
    first, length = Fragment(Place("", "", "", "", "", -1), "", 0), 0
    for piece in pieces:
        if piece.place.offset != first.place.offset + length or piece.place[:-1] != first.place[:-1]:
            if length:
                yield Fragment(first.place, "".join(held), first.digest)
            first, held, length = piece, [], 0
        held.append(piece.text)
        length += len(piece.text)
        if length > LONGEST:
            text, start = "".join(held), 0
            while len(text) - start > LONGEST:
                end = _cut(text, start)
                yield Fragment(first.place, text[start:end], first.digest)
                first = first._replace(place=first.place._replace(offset=first.place.offset + end - start))
                start = end
            held, length = [text[start:]], len(text) - start
    if length:
        yield Fragment(first.place, "".join(held), first.digest)


def _cut(text: str, start: int) -> int:
    for gap in ("\n\n", ".\n", "\n", ". ", "。", " "):
        if (at := text.rfind(gap, start + LONGEST // 2, start + LONGEST)) > 0:
            return at + len(gap)
    return start + LONGEST
