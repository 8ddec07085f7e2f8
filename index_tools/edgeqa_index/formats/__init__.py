"""Which format a file is, and the one way to read any of them."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from edgeqa.errors import InputError
from edgeqa.extras import needs_extra
from edgeqa.results import clean_text
from edgeqa_index.files import head, is_compressed, plain_path, plain_suffix
from edgeqa_index.formats.base import File, Item, Job, Parsed
from edgeqa_index.report import UNSUPPORTED

_SUFFIXES = {
    "text": ".txt .text",
    "markdown": ".md .markdown .mdx",
    "rst": ".rst",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "docx": ".docx .docm",
    "pptx": ".pptx .pptm",
    "epub": ".epub",
    "delimited": ".csv .tsv .tab",
    "json": ".json .jsonl .ndjson",
    "zim": ".zim",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_OPENINGS = {
    "drqa": rb"SQLite format 3\0",
    "mediawiki": rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<mediawiki\b",
    "wikiextractor": rb"(?:\xef\xbb\xbf)?\s*<doc ",
    "json": rb'(?:\xef\xbb\xbf)?\s*\{\s*"',
}
_STREAMED = {"text", "delimited", "json", "zim", "drqa", "mediawiki", "wikiextractor"}
_NEVER_COMPRESSED = {"pdf", "docx", "pptx", "epub", "zim", "drqa"}
_OLD_OFFICE = {".doc": "DOCX", ".rtf": "DOCX", ".odt": "DOCX", ".ppt": "PPTX", ".xls": "CSV", ".xlsx": "CSV"}


def format_of(path: Path, named: bool) -> str:
    """By suffix, or by the first bytes where the suffix says little. A file `named` by the user may be any text."""
    suffix = plain_suffix(path)
    name = _BY_SUFFIX.get(suffix)
    if suffix in _OLD_OFFICE:
        raise InputError(f"{UNSUPPORTED}: save it as {_OLD_OFFICE[suffix]}")
    if name is None and (named or suffix in ("", ".db", ".sqlite") or suffix.startswith(".xml")):
        opening = head(path, 512)
        name = next((name for name, pattern in _OPENINGS.items() if re.match(pattern, opening)), None)
        if name is None and (named or not suffix):
            name = "text"
    if name is None or (name in _NEVER_COMPRESSED and is_compressed(path)):
        raise InputError(UNSUPPORTED)
    return name


def items(file: File, named: bool = False) -> Iterator[Item]:
    name = format_of(file.path, named)
    if not file.size:
        if name in _NEVER_COMPRESSED:
            raise InputError("it is empty")
        return
    if name not in _STREAMED:
        yield Item(file.id, file.digest, Job(parse, (name, file.path), file.size))
        return
    with needs_extra("zim" if name == "zim" else "docs", "reading it"):
        module = import_module(f"{__name__}.{name}")
    yield from module.items(file)


def parse(name: str, path: Path) -> Parsed:
    with needs_extra("docs", "reading it"):
        module = import_module(f"{__name__}.{name}")
    parsed: Parsed = module.parse(path)
    return parsed._replace(title=parsed.title or name_as_title(path), sections=list(parsed.sections))


def name_as_title(path: Path) -> str:
    return clean_text(plain_path(path).stem).replace("_", " ")
