"""HTML: the prose of a page, without its menus. Markdown, reStructuredText, EPUB and ZIM come through here too."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.files import read_text
from edgeqa_index.formats.base import Parsed
from edgeqa_index.formats.furniture import own_text
from edgeqa_index.formats.outline import Outline, table_lines

_BLOCKS = """p, div, li, dt, dd, ul, ol, blockquote, section, article, aside, header, figcaption, caption, address,
    summary, hr, form, fieldset"""
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_LAYOUT_CELL = 1500  # characters; a table with more in one cell lays out a page, and holds no records
_MOST_COLUMNS = 100

# Marks put into the tree, so that its text can be taken in one call and then cut apart.
_BLOCK, _LINE, _HEADING = "\ufdd0", "\ufdd1", "\ufdd2"
_SPACES = re.compile("  +")
_TAG = re.compile(r"<(/?)(?:div|span|section|blockquote|table|ul|ol|b|i)\b", re.IGNORECASE)


def parse(path: Path) -> Parsed:
    return parse_page(read_text(path, limits.MARKUP_BYTES))


def parse_page(page: str, title: str = "") -> Parsed:
    outline = Outline(title)
    tree = add_html(outline, page, whole_page=True)
    if not outline.title and (element := tree.css_first("title")):
        outline.title = " ".join(element.text().split())
    return outline.parsed()


def add_html(outline: Outline, html: str, whole_page: bool = False) -> LexborHTMLParser:
    _check_nesting(html)
    tree = LexborHTMLParser(html)
    root = tree.body
    if root is None:
        return tree
    root = own_text(root, whole_page)
    for node in root.css("br"):
        node.replace_with(_LINE)
    for node in root.css("pre"):
        node.replace_with(_BLOCK + node.text().strip().replace("\n", _LINE) + _BLOCK)
    _mark_blocks(root.css(_BLOCKS))
    for node in reversed(root.css("table")):
        _flatten_table(node)
    for node in reversed(root.css(_HEADINGS)):
        node.replace_with(f"{_BLOCK}{_HEADING}{(node.tag or 'h1')[1]}{_heading_text(node)}{_BLOCK}")
    for block in _spaced_text(root).split(_BLOCK):
        if block.startswith(_HEADING) and block[1:2].isdecimal():
            outline.heading(block[2:], int(block[1]))
        elif len(block) > 1 or block.strip():
            outline.paragraph(block.replace(f"{_LINE} ", "\n").replace(_LINE, "\n"))
    return tree


def _mark_blocks(nodes: list[LexborNode]) -> None:
    for node in nodes:
        node.insert_before(_BLOCK)
        node.insert_after(_BLOCK)


def _spaced_text(node: LexborNode) -> str:
    """With each run of white space as one space. Splitting it into words would take four times as long."""
    text = node.text().replace("\n", " ").replace("\t", " ").replace("\r", " ").replace("\xa0", " ")
    return _SPACES.sub(" ", text)


def _plain(node: LexborNode, between: str = " ") -> str:
    lines = map(str.strip, _spaced_text(node).replace(_BLOCK, _LINE).split(_LINE))
    return between.join(filter(None, lines)).replace(",,", ",")


def _heading_text(node: LexborNode) -> str:
    return _plain(node).removesuffix("¶").removesuffix(" #").removeprefix("# ")  # the marks of permalinks


def _flatten_table(table: LexborNode) -> None:
    """Replaces a table of records by one paragraph a row. Cells that span rows or columns are repeated."""
    rows: list[list[str]] = []
    kinds: list[set[str | None]] = []
    spanning: dict[int, tuple[int, str]] = {}  # by column: the last row that a cell reaches, and its text
    for number, row in enumerate(table.css("tr")):
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
        texts: list[str] = []
        for cell in cells:
            while spanning and spanning.get(len(texts), (-1, ""))[0] >= number:
                texts.append(spanning[len(texts)][1])
            text, attributes = _plain(cell, ", " if cell.tag == "td" else " "), cell.attributes
            if len(text) > _LAYOUT_CELL:
                _mark_blocks(table.css("td, th"))
                return
            if "colspan" not in attributes and "rowspan" not in attributes:
                texts.append(text)
                continue
            for _ in range(_span(attributes.get("colspan")) if len(cells) > 1 else 1):
                spanning[len(texts)] = (number + _span(attributes.get("rowspan")) - 1, text)
                texts.append(text)
        rows.append(texts)
        if len(cells) > 1:
            kinds.append({cell.tag for cell in cells})
    header = None if not kinds or kinds[0] == {"td"} else kinds[0] == {"th"}
    if kinds and kinds[0] == {"td", "th"} and max(map(len, rows)) > 2:
        header = None
    caption = [_plain(node) for node in table.css("caption")]
    table.replace_with(_BLOCK.join(["", *caption, *table_lines(rows, header), ""]))


def _span(value: str | None) -> int:
    return max(1, min(int(value[:4]), _MOST_COLUMNS)) if value and value.isdecimal() else 1


def _check_nesting(html: str) -> None:
    """Building the tree takes time that grows with the square of its depth."""
    tags = html.count("<")
    if tags > limits.HTML_NESTING and (len(html) > limits.MB or tags - 2 * html.count("</") > limits.HTML_NESTING):
        depth = 0
        for closing in _TAG.findall(html):
            depth += -1 if closing else 1
            if depth > limits.HTML_NESTING:
                raise InputError(f"its elements nest deeper than the limit of {limits.HTML_NESTING:,}")
