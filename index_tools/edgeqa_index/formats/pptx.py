"""PowerPoint presentations: one section a slide, with its notes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from edgeqa.documents import Section
from edgeqa_index.formats.base import Parsed, spaced
from edgeqa_index.formats.outline import table_lines
from edgeqa_index.formats.packages import open_package

_RUNNING = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)


def parse(path: Path) -> Parsed:
    open_package(path).close()
    sections, title = [], ""
    for number, slide in enumerate(pptx.Presentation(str(path)).slides, 1):
        blocks = list(_blocks(slide.shapes))
        heading = " ".join(next((text for kind, text in blocks if kind in _TITLES), "").split())
        texts = [text for _, text in blocks if text.strip()]
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            texts.append(notes.text)
        title = heading if number == 1 else title
        location = f"slide {number}: {heading}" if heading else f"slide {number}"
        sections.append(Section("\n\n".join(texts).replace("\v", "\n"), location))
    return Parsed(title, spaced(sections))


def _blocks(shapes: Any) -> Iterator[tuple[object, str]]:
    """Each text, with the kind of placeholder that holds it."""
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _blocks(shape.shapes)
        elif shape.has_text_frame:
            kind = shape.placeholder_format.type if shape.is_placeholder else None
            if kind not in _RUNNING:
                yield kind, shape.text_frame.text
        elif getattr(shape, "has_table", False):
            rows = [[cell.text for cell in row.cells] for row in shape.table.rows]
            yield from ((None, line) for line in table_lines(rows, shape.table.first_row or None))
