"""PDF: one section a page."""

import threading
from itertools import pairwise
from pathlib import Path
from typing import Any

import pypdfium2

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.formats.base import Parsed, spaced
from edgeqa_index.formats.pages import page_sections

_OCR = "run OCR on it first, with OCRmyPDF for example"
_CHARACTERS = {0xFFFE: "-\n", 0x02: "-\n", 0xAD: None, 0x0D: None, 0x00: None, 0xA0: " "} | {
    0xFB00 + offset: letters for offset, letters in enumerate(["ff", "fi", "fl", "ffi", "ffl"])
}
_GUTTER = 8  # points
_PROBES = 12
_COLUMN_LINE = 0.22  # of the page's width: narrower text on both sides is a table, which does read across
_lock = threading.Lock()  # PDFium is not safe between threads, and frozen apps parse in their own process


def parse(path: Path) -> Parsed:
    limits.check_size(path.stat().st_size, limits.PACKAGE_BYTES)
    with _lock:
        try:
            document = pypdfium2.PdfDocument(path)
        except pypdfium2.PdfiumError as error:
            locked = "password" in str(error).lower() or "security" in str(error).lower()
            raise InputError("it is encrypted" if locked else "it is damaged, or not a PDF") from None
        try:
            pages = [_page_text(page) for page in document]
        finally:
            document.close()
    blank = sum(not page.strip() for page in pages)
    if blank == len(pages):
        raise InputError(f"it has no text, and may be a scan: {_OCR}")
    note = f"{blank} of its {len(pages)} pages have no text; if they are scans, {_OCR}" if blank else ""
    return Parsed("", spaced(page_sections(pages)), note)


def _page_text(page: Any) -> str:
    """Most programs write a page in reading order. Those that write two columns line by line are sorted out."""
    text_page = page.get_textpage()
    text: str = text_page.get_text_range()
    left, bottom, right, top = page.get_cropbox()
    if _crosses_columns(text_page, left, right) and (gap := _gutter(text_page, left, right)):
        middle, low, high = gap
        boxes = [
            (left, high, right, top),
            (left, low, middle, high),
            (middle, low, right, high),
            (left, bottom, right, low),
        ]
        text = "\n".join(text_page.get_text_bounded(*box) for box in boxes)
    text_page.close()
    page.close()
    for code, replacement in _CHARACTERS.items():
        text = text.replace(chr(code), replacement or "")
    return text


def _crosses_columns(text_page: Any, left: float, right: float) -> bool:
    """A quick look at a few pieces of text: does any continue on its own line, across the middle of the page?"""
    count = text_page.count_rects()
    for index in range(0, count - 1, max(1, count // _PROBES) | 1):
        if _side_by_side(text_page.get_rect(index), text_page.get_rect(index + 1), left, right):
            return True
    return False


def _side_by_side(one: Any, other: Any, left: float, right: float) -> bool:
    width = right - left
    wide = min(one[2] - one[0], other[2] - other[0]) > _COLUMN_LINE * width
    apart = other[0] - one[2] > _GUTTER and left + 0.4 * width < other[0] < left + 0.65 * width
    return bool(wide and apart and one[1] < other[3] and other[1] < one[3])


def _gutter(text_page: Any, left: float, right: float) -> tuple[float, float, float] | None:
    """The line between two columns, and their bottom and top."""
    boxes = [text_page.get_rect(index) for index in range(text_page.count_rects())]
    pairs = [pair for pair in pairwise(boxes) if _side_by_side(*pair, left, right)]
    if len(pairs) < 3:
        return None
    middle = min(other[0] for _, other in pairs) - _GUTTER / 2
    top, bottom = max(box[3] for pair in pairs for box in pair), min(box[1] for pair in pairs for box in pair)
    crossing = [box for box in boxes if box[0] < middle < box[2]]
    if any(bottom < box[1] < top for box in crossing):
        return None
    low = max((box[3] for box in crossing if box[3] < top), default=min(box[1] for box in boxes) - 2)
    high = min((box[1] for box in crossing if box[1] > bottom), default=max(box[3] for box in boxes) + 2)
    return middle, low + 1, high - 1
