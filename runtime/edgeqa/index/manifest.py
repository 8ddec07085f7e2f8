"""The one value that says what an index holds. Replacing it is what makes an update live."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from edgeqa.errors import IndexFileError
from edgeqa.index.analyser import ANALYSER_VERSION
from edgeqa.index.frames import pack_json, unpack_json

FORMAT_VERSION = 1
MANIFEST_KEY = b"edgeqa/manifest"
PENDING_KEY = b"edgeqa/pending"  # names an unfinished update's segments, for the next writer to reuse


@dataclass(frozen=True)
class Settings:
    language: str = "english"
    prune: str = "default"
    scheme: str = "passages"


@dataclass(frozen=True)
class SegmentEntry:
    number: int
    passages: int
    characters: int
    deleted: int = 0  # the number of the object that lists its deleted documents; 0 for none
    deleted_passages: int = 0


@dataclass(frozen=True)
class SourceEntry:
    name: str
    path: str  # as a file URI, which can carry any file name; empty in a bundle
    files: int  # the number of the object that lists its files
    file_count: int
    options: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    """Everything else in the file belongs to a numbered object, and is dead unless named here."""

    settings: Settings
    segments: list[SegmentEntry] = field(default_factory=list)
    sources: list[SourceEntry] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)  # ids of files that changed and then failed to parse
    documents: int = 0
    next_number: int = 1

    @property
    def passages(self) -> int:
        return sum(segment.passages - segment.deleted_passages for segment in self.segments)

    @property
    def objects(self) -> set[int]:
        numbers = [number for segment in self.segments for number in (segment.number, segment.deleted)]
        return {*numbers, *(source.files for source in self.sources)} - {0}

    def encode(self) -> bytes:
        return pack_json({"format": FORMAT_VERSION, "analyser": ANALYSER_VERSION} | asdict(self))

    @classmethod
    def decode(cls, frame: bytes, path: Path) -> "Manifest":
        fields = unpack_json(frame)
        for name, known in (("format", FORMAT_VERSION), ("analyser", ANALYSER_VERSION)):
            if (version := fields.pop(name)) > known:
                raise IndexFileError(
                    f"{path} was written by a newer edgeqa ({name} {version}; this one reads {known}): upgrade edgeqa"
                )
        fields["settings"] = Settings(**fields["settings"])
        fields["segments"] = [SegmentEntry(**segment) for segment in fields["segments"]]
        fields["sources"] = [SourceEntry(**source) for source in fields["sources"]]
        return cls(**fields)
