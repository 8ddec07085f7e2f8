"""WikiExtractor's <doc> output, which only looks like XML."""

import html
import re
from collections.abc import Iterator

from edgeqa.errors import InputError
from edgeqa_index.files import open_text
from edgeqa_index.formats.base import File, Item, record_item

_OPENING = re.compile(r'<doc id="([^"]*)".*? title="(.*)">\s*$')


def items(file: File) -> Iterator[Item]:
    opening, where = None, ""
    paragraphs: list[str] = []
    with open_text(file.path, file.tally) as stream:
        for number, line in enumerate(stream, 1):
            if line.startswith("<doc "):
                opening, where, paragraphs = _OPENING.match(line), f"line {number}", []
                if opening is None:
                    raise InputError(f"{where} is a <doc> without an id and a title")
            elif line.startswith("</doc>") and opening:
                title = html.unescape(opening[2])
                text = html.unescape("\n".join(paragraphs)).removeprefix(f"{title}\n").strip()
                yield record_item(opening[1], title, text, where)
                opening = None
            elif not line.isspace():
                paragraphs.append(line)
    if opening:
        raise InputError(f"it is truncated: the <doc> at {where} never ends")
