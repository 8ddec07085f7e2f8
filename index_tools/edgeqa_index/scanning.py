"""Listing a source's files."""

import os
import stat
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.files import reason

_NOT_DOCUMENTS = {"__pycache__", "node_modules", "CVS", "__MACOSX", "Thumbs.db", "desktop.ini", "$RECYCLE.BIN"}
_INDEX_SUFFIXES = (".eqa", ".eqa-lock", ".eqa-writer", ".eqa-draft", ".eqa-draft-lock")


@dataclass
class Listing:
    """By POSIX path below the source, which is "" for a source that is one file."""

    files: dict[str, os.stat_result] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)  # with the reason
    unreadable: dict[str, str] = field(default_factory=dict)  # what is below these is unknown, not gone


@dataclass(frozen=True)
class Filter:
    """Patterns match a name or a whole path below the source, in any case."""

    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    follow_links: bool = False


def scan(root: Path, rules: Filter, avoided: set[str]) -> Listing:
    """`avoided` holds paths that are none of this source's business: other sources, and the index itself."""
    listing = Listing()
    try:
        status = root.stat()
        if stat.S_ISDIR(status.st_mode):
            _Walk(root, rules, avoided, listing).folder(str(root), "")
        elif stat.S_ISREG(status.st_mode):
            listing.files[""] = status
        else:
            raise InputError(f"{root} is neither a file nor a folder")
    except FileNotFoundError:
        raise InputError(f"{root} does not exist; the index was not changed") from None
    except OSError as error:
        raise InputError(f"{root}: {reason(error)}; the index was not changed") from error
    return listing


class _Walk:
    def __init__(self, root: Path, rules: Filter, avoided: set[str], listing: Listing) -> None:
        self._root, self._rules, self._avoided, self._listing = root, rules, avoided, listing
        self._followed: set[Path] = set()

    def folder(self, path: str, prefix: str) -> None:
        with os.scandir(path) as entries:
            ordered = sorted(entries, key=lambda entry: entry.name)
        for entry in ordered:
            name, below = entry.name, prefix + entry.name
            if name.startswith((".", "~$")) or name in _NOT_DOCUMENTS or name.endswith(_INDEX_SUFFIXES):
                continue
            if entry.path in self._avoided or _matches(below, self._rules.exclude):
                continue
            try:
                if problem := self._visit(entry, below):
                    self._listing.passed_over[below] = problem
            except OSError as error:
                self._listing.unreadable[below] = reason(error)

    def _visit(self, entry: os.DirEntry[str], below: str) -> str | None:
        if entry.is_symlink():
            target = Path(os.path.realpath(entry.path))
            if target.is_relative_to(self._root) or target in self._followed:
                return "it is a link to something that is listed under its own name"
            if not self._rules.follow_links:
                return "it is a link that leads out of the folder; --follow-links follows those"
            self._followed.add(target)
        if entry.is_dir():
            if below.count("/") >= limits.NESTING:
                return f"it lies deeper than the limit of {limits.NESTING} folders"
            self.folder(entry.path, f"{below}/")
        elif not stat.S_ISREG((status := entry.stat()).st_mode):
            return "it is not a regular file"
        elif not self._rules.include or _matches(below, self._rules.include):
            self._listing.files[below] = status
        return None


def _matches(path: str, patterns: list[str]) -> bool:
    if not patterns:
        return False
    parts = path.lower().split("/")
    forms = [*parts, *("/".join(parts[: depth + 1]) for depth in range(len(parts)))]
    return any(
        fnmatchcase(form, pattern.lower().removeprefix("**/").rstrip("/")) for pattern in patterns for form in forms
    )
