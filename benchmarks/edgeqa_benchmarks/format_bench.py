"""`edgeqa bench formats`: our reading of each format, beside the bare library's way to the same file's text."""

import bz2
import csv
import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import docx
import mwparserfromhell
import pptx
import pypdfium2
import pyromark
from docutils.core import publish_parts
from libzim.reader import Archive
from selectolax.lexbor import LexborHTMLParser

from edgeqa_benchmarks.attempts import timed
from edgeqa_benchmarks.generated import write_formats
from edgeqa_benchmarks.workspace import Workspace
from edgeqa_index import formats
from edgeqa_index.files import open_bytes
from edgeqa_index.formats.base import File, Job


def _html(data: bytes) -> str:
    return LexborHTMLParser(data).text() or ""


def _epub(path: Path) -> object:
    with zipfile.ZipFile(path) as book:
        return [_html(book.read(name)) for name in book.namelist() if name.endswith("html")]


def _zim(path: Path) -> object:
    archive = Archive(path)
    entries = map(archive._get_entry_by_id, range(archive.entry_count))
    items = (entry.get_item() for entry in entries if not entry.is_redirect)
    return [_html(bytes(item.content)) for item in items if item.mimetype.startswith("text/html")]


def _docx(path: Path) -> object:
    document = docx.Document(str(path))
    cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
    return [paragraph.text for paragraph in document.paragraphs], [cell.text for cell in cells]


def _dump(path: Path) -> object:
    with bz2.open(path) as file:
        texts = (element.text for _, element in ElementTree.iterparse(file) if element.tag.endswith("}text"))
        return [mwparserfromhell.parse(text).strip_code() for text in texts]


def _csv(path: Path) -> object:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


_BARE: dict[str, Callable[[Path], object]] = {
    ".pdf": lambda path: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)],
    ".docx": _docx,
    ".pptx": lambda path: [shape.text for slide in pptx.Presentation(str(path)).slides for shape in slide.shapes],
    ".md": lambda path: pyromark.html(path.read_text(encoding="utf-8"), options=pyromark.Options.ENABLE_TABLES),
    ".rst": lambda path: publish_parts(path.read_text("utf-8"), writer="html5", settings_overrides={"report_level": 5}),
    ".xml.bz2": _dump,
    ".html": lambda path: _html(path.read_bytes()),
    ".epub": _epub,
    ".zim": _zim,
    ".csv": _csv,
    ".json": lambda path: json.loads(path.read_bytes()),
    ".jsonl": lambda path: list(map(json.loads, path.read_text(encoding="utf-8").split("\n"))),
    ".txt": lambda path: path.read_text(encoding="utf-8"),
}


def _ours(path: Path) -> object:
    """On one core, as one worker does it."""
    contents = (item.content for item in formats.items(File(path, path.name, path.stat().st_size, 0)))
    return [list((c.work(*c.arguments) if isinstance(c, Job) else c).sections) for c in contents]


def samples(data: Path, made: Path) -> dict[str, list[Path]]:
    """By suffix, smallest first: the files that were made, or else those of the data folder."""
    found = {suffix: [*made.glob(f"*{suffix}")] or [*(data / "formats").rglob(f"*{suffix}")] for suffix in _BARE}
    return {suffix: sorted(paths, key=lambda path: path.stat().st_size) for suffix, paths in found.items() if paths}


def bench_formats(workspace: Workspace, repeats: int) -> dict[str, Any]:
    """Megabytes are those of the files, with a dump unpacked. Each time is the best of the repeats."""
    write_formats(workspace.corpus(), made := workspace.folder / "formats")
    rows = {}
    for suffix, paths in samples(workspace.data, made).items():
        megabytes = sum(map(_unpacked_size, paths)) / 1e6
        ours, theirs = (
            sum(min(timed(read, p)[1] for _ in range(repeats)) for p in paths) for read in (_ours, _BARE[suffix])
        )
        speeds = {"edgeqa MB/s": 1000 * megabytes / ours, "bare MB/s": 1000 * megabytes / theirs}
        rows[suffix] = {"MB": megabytes} | speeds | {"added %": 100 * (ours / theirs - 1)}
    return {"Formats": rows}


def _unpacked_size(path: Path) -> int:
    with open_bytes(path) as file:
        return len(file.read())
