"""Headings, paragraphs and tables, in reading order, into located sections."""

from collections.abc import Sequence

from edgeqa.documents import Section
from edgeqa_index.formats.base import Parsed, spaced

_LONGEST_HEADING = 150  # characters; past this it is a paragraph in a heading's style
_HEADINGS_IN_A_LOCATION = 3
_CONTENTS = ("contents", "table of contents")  # no parent of what follows, whatever its level


class Outline:
    def __init__(self, title: str = "") -> None:
        self.title = title
        self._headings: list[tuple[int, str]] = []
        self._sections: list[Section] = []
        self._lines: list[str] = []
        self._has_body = False

    def heading(self, text: str, level: int) -> None:
        """A first heading above everything else is the title."""
        if not (text := " ".join(text.split())) or len(text) > _LONGEST_HEADING:
            self.paragraph(text)
            return
        if self._has_body:
            self._close()
        self._headings = [above for above in self._headings if above[0] < level and above[1].lower() not in _CONTENTS]
        if level <= 1 and not self._sections and not self._lines and text in (self.title or text):
            self.title = text
        else:
            self._headings.append((level, text))
        self._lines.append(text)

    def paragraph(self, text: str) -> None:
        if text := text.strip():
            self._lines.append(text)
            self._has_body = True

    def table(self, rows: Sequence[Sequence[str]], header: bool | None = None) -> None:
        for line in table_lines(rows, header):
            self.paragraph(line)

    def parsed(self, note: str = "") -> Parsed:
        self._close()
        return Parsed(self.title, list(spaced(self._sections)), note)

    def _close(self) -> None:
        location = " > ".join(text for _, text in self._headings[-_HEADINGS_IN_A_LOCATION:])
        self._sections.append(Section("\n\n".join(self._lines), location))
        self._lines, self._has_body = [], False


def row_text(header: Sequence[str], cells: Sequence[str]) -> str:
    """A row that can be read alone: "Model: HX-200; Torque: 45 N·m." """
    names = [*header, *[""] * (len(cells) - len(header))]
    facts = [
        f"{name}: {cell}" if name and name != cell else cell for name, cell in zip(names, cells, strict=False) if cell
    ]
    text = "; ".join(facts)
    return text if not text or text[-1] in ".!?" else f"{text}."


def table_lines(rows: Sequence[Sequence[str]], header: bool | None = None) -> list[str]:
    """`header` says whether the first full row names the columns; by default, if it looks so."""
    rows = [cells for row in rows if any(cells := [" ".join(cell.split()) for cell in row])]
    lines = []
    while rows and len(set(filter(None, rows[0]))) == 1 and (len(rows[0]) != 2 or all(rows[0])):  # a caption
        lines.append(next(filter(None, rows.pop(0))))
    if header is None:  # two columns are as often names and values; then the first row soon has a digit or colon
        header = len(rows) > 1 and (len(rows[0]) > 2 or not any(c.isdigit() or c == ":" for c in "".join(rows[0])))
    if header and len(rows) > 1:
        return lines + [row_text(rows[0], row) for row in rows[1:]]
    return lines + [
        row_text([row[0].rstrip(":")], row[1:]) if len(row) == 2 and row[1] else row_text([], row) for row in rows
    ]
