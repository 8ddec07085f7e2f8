"""Building and maintaining edgeqa indexes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edgeqa.documents import Document, Section
from edgeqa_index.report import BuildReport, FileProblem, Progress

if TYPE_CHECKING:
    from edgeqa_index.building import build
    from edgeqa_index.bundling import bundle
    from edgeqa_index.maintenance import compact, remove, repoint
    from edgeqa_index.verification import verify

__all__ = [
    "BuildReport",
    "Document",
    "FileProblem",
    "Progress",
    "Section",
    "build",
    "bundle",
    "compact",
    "remove",
    "repoint",
    "verify",
]
_MODULES = {"build": "building", "bundle": "bundling", "verify": "verification"}


def __getattr__(name: str) -> Any:
    """The functions load when they are first needed, so that `edgeqa --help` and parser workers start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'edgeqa_index' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'maintenance')}"), name)
