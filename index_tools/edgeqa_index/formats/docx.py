"""Word documents, as they read with tracked changes accepted."""

import re
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from edgeqa_index.formats.base import Parsed
from edgeqa_index.formats.outline import Outline
from edgeqa_index.formats.packages import open_package

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT, _VALUE = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t", "w:val"))
_STYLE, _LEVEL = (f"{qn('w:pPr')}/{qn(name)}" for name in ("w:pStyle", "w:outlineLvl"))
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:noBreakHyphen"): "-", _PARAGRAPH: "\n"}
_NOT_SHOWN = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", qn("w:moveFrom"))
_HEADING_STYLE = re.compile(r"heading (\d)|title$", re.IGNORECASE)
_BODY_LEVEL = 9
_CONTENTS_LINE = re.compile(r"\t\s*(?:\d+|N/A)$")  # a table of contents that was typed by hand
_RUN, _BOLD = qn("w:r"), f"{qn('w:rPr')}/{qn('w:b')}"


def parse(path: Path) -> Parsed:
    open_package(path).close()
    document = docx.Document(str(path))
    body = document.element.body
    for element in list(body.iter(*_NOT_SHOWN)):
        element.getparent().remove(element)
    levels, contents = {}, set()
    for style in document.styles.element.style_lst:
        if named := _HEADING_STYLE.match(style.name_val or ""):
            levels[style.styleId] = int(named[1] or 0)
        elif (style.name_val or "").lower().startswith("toc"):
            contents.add(style.styleId)
        elif level := _own_level(style):
            levels[style.styleId] = level
    outline = Outline()
    _add_blocks(outline, body, levels, contents)
    for relation in document.part.rels.values():
        if (kind := relation.reltype.rpartition("/")[2]) in ("footnotes", "endnotes"):
            notes: Any = parse_xml(relation.target_part.blob)
            if text := "\n\n".join(filter(None, map(_text, notes))):
                outline.heading(kind.capitalize(), 1)
                outline.paragraph(text)
    return outline.parsed()


def _add_blocks(outline: Outline, parent: Any, levels: dict[str, int], contents: set[str]) -> None:
    for element in parent:
        if element.tag == _PARAGRAPH:
            style = found.get(_VALUE) if (found := element.find(_STYLE)) is not None else None
            text, level = _text(element), levels.get(style or "", _own_level(element))
            if level is None and _is_set_as_a_heading(element, text):
                level = _BODY_LEVEL
            if level is not None and not _CONTENTS_LINE.search(text):
                outline.heading(text, level)
            elif style not in contents:
                outline.paragraph(text.replace("\t", " "))
        elif element.tag == _TABLE:
            outline.table(_rows(element))
        else:  # content controls and the like wrap ordinary blocks
            _add_blocks(outline, element, levels, contents)


def _is_set_as_a_heading(paragraph: Any, text: str) -> bool:
    """Many people make a heading by putting a short line in bold."""
    if not 0 < len(text) < 80 or text[-1] in ".,;":
        return False
    marks = (run.find(_BOLD) for run in paragraph.iter(_RUN) if _text(run))
    return all(mark is not None and mark.get(_VALUE) not in ("0", "false") for mark in marks)


def _own_level(element: Any) -> int | None:
    found = element.find(_LEVEL)
    return int(found.get(_VALUE)) + 1 if found is not None and int(found.get(_VALUE)) < _BODY_LEVEL else None


def _rows(table: Any) -> list[list[str]]:
    """Merged cells are repeated, so that columns stay under their headers."""
    rows: list[list[str]] = []
    for row in table.iterfind(_ROW):
        cells: list[str] = []
        for cell in row.iterfind(_CELL):
            continued = cell.vMerge == "continue" and rows and len(cells) < len(rows[-1])
            cells += [rows[-1][len(cells)] if continued else _text(cell)] * min(cell.grid_span, 100)
        rows.append(cells)
    return rows


def _text(element: Any) -> str:
    parts = element.iter(_TEXT, *_CHARACTERS)
    return "".join([_CHARACTERS.get(part.tag) or part.text or "" for part in parts]).strip()
