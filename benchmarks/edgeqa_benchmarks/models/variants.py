"""The forms of a model that are compared, and the exports that they need."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from edgeqa.errors import EdgeQAError
from edgeqa.model.manifest import MANIFEST_FILE, ModelManifest
from edgeqa_export.exporting import Exporter
from edgeqa_export.loading import folder_named

PYTORCH, REFERENCE = "pytorch", "fp32"


@dataclass(frozen=True)
class Form:
    """A model at one precision."""

    model: str  # its name in the report
    precision: str
    folder: Path  # for PyTorch, the fp32 export: it has the tokenizer
    source: str
    restored_from: str = ""  # the precision that its weights have been through, if that has lost anything
    problem: str = ""

    @property
    def label(self) -> str:
        name = "PyTorch" if self.precision == PYTORCH else self.precision
        return f"{name} from {self.restored_from}" if self.restored_from else name


@dataclass(frozen=True)
class Variant:
    form: Form
    device: str
    threads: int
    preset: str


def short_names(sources: list[str]) -> list[str]:
    """Without folders or owners, where that leaves them distinct."""
    names = [Path(source).name or source for source in sources]
    return names if len(set(names)) == len(names) else sources


def forms(source: str, name: str, precisions: list[str], scratch: Path) -> list[Form]:
    """Exports what is missing. A precision that cannot be made has a `problem`; if none can, that is an error.

    An exported model keeps its ranker and calibration, so that only the precision differs.
    """
    given = folder_named(source)
    manifest = ModelManifest.load(given) if (given / MANIFEST_FILE).is_file() else None
    stored = manifest.reader.precision if manifest else REFERENCE
    settings = (source if manifest.ranker else None, manifest.languages) if manifest else ()
    exporter = cache(lambda: Exporter(source, *settings))
    made = {}
    for precision in dict.fromkeys([REFERENCE, *(p for p in precisions if p != PYTORCH)]):
        form = Form(name, precision, scratch / precision, source, "" if stored in (REFERENCE, precision) else stored)
        if manifest and precision == stored:
            form = replace(form, folder=given)
        else:
            try:
                exporter().write(form.folder, precision)
                if manifest:
                    replace(ModelManifest.load(form.folder), calibration=manifest.calibration).save(form.folder)
            except EdgeQAError as error:
                if not manifest and precision == REFERENCE:
                    raise
                form = replace(form, problem=str(error))
        made[precision] = form
    return [replace(made[REFERENCE], precision=PYTORCH)] * (PYTORCH in precisions) + list(made.values())
