"""A model folder's manifest, for writing and for reading."""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from edgeqa.errors import ModelError
from edgeqa.model.pieces import Pieces
from edgeqa.model.windows import Featuriser
from edgeqa.model.words import Words

MODEL_FORMAT = 1
MANIFEST_FILE = "edgeqa-model.json"
CARD_FILE = "MODEL_CARD.md"
SHIPPED_MODEL = Path(__file__).parent.parent / "shipped"
FEATURISERS: dict[str, type[Featuriser]] = {Pieces.KIND: Pieces, Words.KIND: Words}


@dataclass(frozen=True)
class Network:
    """Two graphs over one file of weights."""

    cpu_graph: str
    cuda_graph: str
    weights: str
    precision: str
    shape: dict[str, Any]  # its sizes and heads, for further training
    lineage: list[dict[str, Any]]


@dataclass(frozen=True)
class Calibration:
    """Weights by feature name; see `edgeqa.blend`."""

    blend: dict[str, float]
    confidence: dict[str, float]
    threshold: float
    questions: int = 0  # how many it was fitted on


@dataclass(frozen=True)
class ModelManifest:
    featuriser: str
    layout: dict[str, Any]
    languages: list[str]
    reads_headings: bool
    reader: Network
    ranker: Network | None
    calibration: Calibration | None
    checksums: dict[str, int]  # CRC-32 by file name

    def save(self, folder: Path) -> None:
        fields = {"format": MODEL_FORMAT} | asdict(self)
        draft = folder / f"{MANIFEST_FILE}.draft"
        draft.write_text(json.dumps(fields, indent=1) + "\n", encoding="utf-8")
        draft.replace(folder / MANIFEST_FILE)

    @classmethod
    def load(cls, folder: Path) -> "ModelManifest":
        if not folder.exists():
            raise ModelError(f"the model {folder} does not exist: make one with `edgeqa export NAME -o FOLDER`")
        if not (folder / MANIFEST_FILE).is_file():
            raise ModelError(
                f"{folder} is not an edgeqa model, since it has no {MANIFEST_FILE}: "
                "convert a run or a Hugging Face model with `edgeqa export`"
            )
        try:
            fields = json.loads((folder / MANIFEST_FILE).read_bytes())
            if fields["format"] > MODEL_FORMAT or fields["featuriser"] not in FEATURISERS:
                raise ModelError(
                    f"{folder} was written by a newer edgeqa (model format {fields['format']}; "
                    f"this one reads {MODEL_FORMAT}): upgrade edgeqa"
                )
            return cls(
                featuriser=fields["featuriser"],
                layout=fields["layout"],
                languages=fields["languages"],
                reads_headings=fields["reads_headings"],
                reader=Network(**fields["reader"]),
                ranker=fields["ranker"] and Network(**fields["ranker"]),
                calibration=fields["calibration"] and Calibration(**fields["calibration"]),
                checksums=fields["checksums"],
            )
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{folder / MANIFEST_FILE} is damaged ({error!r}): export the model again") from error

    def open_featuriser(self, folder: Path) -> Featuriser:
        kind = FEATURISERS[self.featuriser]
        return kind.parse((folder / kind.FILE).read_bytes().decode(), self.layout)

    def check_files(self, folder: Path) -> None:
        for name, expected in self.checksums.items():
            if not (folder / name).is_file():
                raise ModelError(f"{folder / name} is missing: export or install the model again")
            if checksum(folder / name) != expected:
                raise ModelError(f"{folder / name} is truncated or damaged: export or install the model again")


def checksum(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while part := file.read(1 << 20):
            value = zlib.crc32(part, value)
    return value
