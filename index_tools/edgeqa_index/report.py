"""What a build tells its caller."""

from dataclasses import dataclass, field

UNSUPPORTED = "edgeqa does not read this kind of file"


@dataclass(frozen=True)
class Progress:
    bytes_done: int  # of the files that need reading, as they are on disk
    bytes_total: int  # 0 for documents given in Python
    documents: int


@dataclass(frozen=True)
class FileProblem:
    file: str  # its id
    reason: str
    stale: bool = False  # the passages of an earlier version of it are still in the index


@dataclass
class BuildReport:
    documents: int = 0  # in the index now
    passages: int = 0
    added: int = 0  # documents, by this build
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: list[FileProblem] = field(default_factory=list)  # files that could not be indexed
    notes: list[FileProblem] = field(default_factory=list)  # files that were indexed, but not all of them
    moved: list[tuple[str, str]] = field(default_factory=list)  # sources found elsewhere: old path, new path
    seconds: float = 0.0
