"""What search and the models see above a passage."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgeqa.index.text import Place
    from edgeqa.results import Passage

_NUMBERED = re.compile(r"(?:page|slide|row|line) \d+(?:: |$)")
_WORD = re.compile(r"[^\W_]+(?:[-.]\d+)*")


def heading(place: "Place | Passage") -> str:
    """Its title and heading, without page numbers, and what its file's name adds: that may be all that names it."""
    title, location = place.title, place.location
    if place.file and place.file == place.document_id:
        known = "".join(_WORD.findall(title.casefold())).replace("-", "")
        words = _WORD.findall(place.file.rpartition("/")[2].rpartition(".")[0])
        if added := [word for word in words if word.casefold().replace("-", "") not in known]:
            title = f"{title} ({' '.join(added)})"
    if numbered := _NUMBERED.match(location):
        location = location[numbered.end() :]
    return f"{title}: {location}" if title and location and location not in title else title or location
