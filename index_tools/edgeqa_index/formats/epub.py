"""EPUB books: the chapters of the spine, in order."""

import posixpath
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

from edgeqa.documents import Section
from edgeqa.errors import InputError
from edgeqa_index.files import encoding_of
from edgeqa_index.formats.base import Parsed, spaced
from edgeqa_index.formats.html import add_html
from edgeqa_index.formats.outline import Outline
from edgeqa_index.formats.packages import open_package

_SELF_CLOSED = re.compile(r"<(title|script|style|a|span|div|iframe)\b([^<>]*)/>")  # HTML would leave these open
_ENCRYPTION = "META-INF/encryption.xml"


def parse(path: Path) -> Parsed:
    sections: list[Section] = []
    with open_package(path) as book:
        title, chapters = _spine(book)
        locked = book.read(_ENCRYPTION).decode(errors="replace") if _ENCRYPTION in book.namelist() else ""
        location = ""
        for name in chapters:
            if name in unquote(locked):
                raise InputError("it is encrypted (DRM)")
            data, outline = book.read(name), Outline("\0")  # no heading of a chapter is the book's title
            add_html(outline, _SELF_CLOSED.sub(r"<\1\2></\1>", data.decode(encoding_of(data))))
            for section in outline.parsed().sections:  # a chapter may be split over files
                location = section.location or location
                sections.append(Section(section.text.rstrip(), location))
    return Parsed(title, spaced(sections))


def _spine(book: ZipFile) -> tuple[str, list[str]]:
    container = ElementTree.fromstring(book.read("META-INF/container.xml"))
    contents = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(book.read(contents))
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(contents), unquote(item.attrib["href"])))
        for item in package.iterfind(".//{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    order = [reference.get("idref") for reference in package.iterfind(".//{*}itemref")]
    return (package.findtext(".//{*}title") or "").strip(), [names[key] for key in order if key in names]
