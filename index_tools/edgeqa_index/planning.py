"""Comparing the sources on disk with what an index remembers of them."""

import os
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes

from edgeqa.errors import InputError
from edgeqa.index.file_table import FileEntry, path_of
from edgeqa.index.manifest import SourceEntry
from edgeqa_index.formats.base import Fields, File
from edgeqa_index.report import FileProblem
from edgeqa_index.scanning import Filter, Listing, scan

RETRY = -1  # as a file's time: read it again next time, since the cause may pass without its changing


@dataclass
class Source:
    name: str
    root: Path | None
    options: dict[str, Any]
    files: dict[str, FileEntry]  # by file id
    stored: SourceEntry | None = None  # as long as nothing about it has changed

    @classmethod
    def remembered(cls, entry: SourceEntry, files: dict[str, FileEntry]) -> "Source":
        return cls(entry.name, path_of(entry.path) if entry.path else None, entry.options, files, entry)


@dataclass
class Plan:
    sources: list[Source]  # all that the index will have
    to_read: list[tuple[Source, File]] = field(default_factory=list)
    gone: set[str] = field(default_factory=set)  # file ids
    skipped: list[FileProblem] = field(default_factory=list)
    moved: list[tuple[str, str]] = field(default_factory=list)
    scanned: list[Source] = field(default_factory=list)


def make_plan(known: list[Source], paths: list[Path], options: dict[str, Any], index: Path) -> Plan:
    """`options` holds those that were given; a source keeps its earlier ones otherwise."""
    plan = Plan(list(known))
    roots = list(dict.fromkeys(Path(os.path.realpath(path.expanduser())) for path in paths))
    avoided = {str(path) for path in [*roots, *(source.root for source in known if source.root)]}
    avoided |= {f"{index}{suffix}" for suffix in ("", "-lock", "-writer", "-draft", "-draft-lock")}
    for root in roots:
        source = next((source for source in plan.sources if source.root == root), None)
        settings = (source.options if source else {}) | options
        listing = scan(root, Filter(**{k: v for k, v in settings.items() if k in Filter.__annotations__}), avoided)
        had_text = source and any(entry.size for entry in source.files.values())
        if source and had_text and not any(status.st_size for status in listing.files.values()):
            raise InputError(
                f"{root} had text, and is now empty: is its disk connected? "
                f"To drop it, run `edgeqa remove INDEX {source.name}`"
            )
        predecessor = _retire_moved(plan, source, root, listing)
        source = source or predecessor or _new_source(plan, root)
        _take_over_from_parents(plan, root)
        _compare(plan, source, listing, source.options | settings)
    plan.gone -= {file for source in plan.sources for file in source.files}
    return plan


def fingerprint(path: Path) -> int:
    try:
        with path.open("rb") as file:
            return zlib.crc32(file.read(16384))
    except OSError:
        return 0


def file_id(source: Source, below: str) -> str:
    return _printable(f"{source.name}/{below}" if below else source.name)


def _printable(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def _new_source(plan: Plan, root: Path) -> Source:
    taken, base = {source.name for source in plan.sources}, _printable(root.name or "root")
    names = (base if number == 1 else f"{base} ({number})" for number in range(1, len(taken) + 2))
    plan.sources.append(Source(next(name for name in names if name not in taken), root, {}, {}))
    return plan.sources[-1]


def _retire_moved(plan: Plan, current: Source | None, root: Path, listing: Listing) -> Source | None:
    """A missing source has moved here if most of its files are here, new. Returns it if it can keep its name."""
    had = {entry.path for entry in current.files.values()} if current else set()
    arrivals = {below: status for below, status in listing.files.items() if _quoted(below) not in had}
    kept = None
    for missing in [source for source in plan.sources if not (source.root and source.root.exists())]:
        wanted = Counter((entry.size, entry.fingerprint) for entry in missing.files.values() if entry.size)
        sizes = {size for size, _ in wanted}
        here = Counter((s.st_size, fingerprint(root / below)) for below, s in arrivals.items() if s.st_size in sizes)
        if 2 * (wanted & here).total() <= wanted.total():
            continue
        plan.moved.append((str(missing.root or missing.name), str(root)))
        if current is None and kept is None and missing.name == root.name:
            kept, missing.root, missing.stored = missing, root, None
        else:
            plan.sources.remove(missing)
            plan.gone |= missing.files.keys()
    return kept


def _take_over_from_parents(plan: Plan, root: Path) -> None:
    """A file belongs to the nearest source above it, and so is never indexed twice."""
    for parent in plan.sources:
        if parent.root and parent.root != root and root.is_relative_to(parent.root):
            prefix = file_id(parent, root.relative_to(parent.root).as_posix()) + "/"
            for file in [file for file in parent.files if f"{file}/".startswith(prefix)]:
                del parent.files[file]
                parent.stored = None
                plan.gone.add(file)


def _compare(plan: Plan, source: Source, listing: Listing, options: dict[str, Any]) -> None:
    assert source.root is not None
    fields, before = (
        Fields(*(o.get(f"{f}_field") for f in ("id", "title", "text"))) for o in (options, source.options)
    )
    for below, reason in (listing.passed_over | listing.unreadable).items():
        plan.skipped.append(FileProblem(file_id(source, below), reason))
    unknown = tuple(f"{file_id(source, below)}/" for below in listing.unreadable)
    files = {file: entry for file, entry in source.files.items() if unknown and f"{file}/".startswith(unknown)}
    for below, status in listing.files.items():
        id = file_id(source, below)
        entry = source.files.get(id)
        same = entry and (entry.size, entry.modified) == (status.st_size, status.st_mtime_ns) and fields == before
        if not (entry and same and (below or not entry.problem)):
            path = source.root / below
            entry = FileEntry(_quoted(below), status.st_size, status.st_mtime_ns, fingerprint(path))
            plan.to_read.append((source, File(path, id, status.st_size, status.st_mtime_ns, fields)))
            source.stored = None
        files[id] = entry
    if files.keys() != source.files.keys() or options != source.options:
        source.stored = None
    plan.gone |= source.files.keys() - files.keys()
    source.files, source.options = files, options
    plan.scanned.append(source)


def _quoted(below: str) -> str:
    return quote_from_bytes(os.fsencode(below))
