"""Where sentences begin and end."""

import re
from itertools import pairwise

_ABBREVIATIONS = ("Mr", "Ms", "Dr", "St", "Mt", "No", "Jr", "Sr", "vs", "Mrs", "Inc", "Gen", "Fig", "Prof")
_NOT_ABBREVIATED = r"(?<!\b[A-Z]\.)" + "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
SENTENCE_GAP = re.compile(rf"[.!?]{_NOT_ABBREVIATED}[\"'”’)\]]*\s+(?![\sa-z])|[。！？][」』”]*\s*|\n\s*\n\s*")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Character ranges that tile the text; each sentence keeps the white space after it."""
    starts = [gap.end() for gap in SENTENCE_GAP.finditer(text) if gap.end() < len(text)]
    return list(pairwise([0, *starts, len(text)]))
