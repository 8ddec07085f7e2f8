"""Markdown, by way of HTML, which it may contain."""

import re
from pathlib import Path

import pyromark

from edgeqa_index import limits
from edgeqa_index.files import read_text
from edgeqa_index.formats.base import Parsed
from edgeqa_index.formats.html import add_html
from edgeqa_index.formats.outline import Outline

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(.*?)\n\1[ \t]*(?:\n|$)", re.DOTALL)
_TITLE = re.compile(r"^title ?[:=]\s*(.+)$", re.MULTILINE | re.IGNORECASE)
_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH


def parse(path: Path) -> Parsed:
    text, outline = read_text(path, limits.MARKUP_BYTES), Outline()
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := _TITLE.search(front[2]):
            outline.title = title[1].strip("\"' ")
    add_html(outline, pyromark.html(text, options=_OPTIONS))
    return outline.parsed()
