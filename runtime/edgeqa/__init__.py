"""Offline question answering, with the exact words and their source."""

import os
from typing import TYPE_CHECKING, Any

from edgeqa.documents import Document, Section
from edgeqa.errors import CancelledError, EdgeQAError, IndexFileError, InputError, MissingExtraError, ModelError
from edgeqa.results import Answer, Hit

if TYPE_CHECKING:
    from edgeqa.library import Library
    from edgeqa.reader import Reader

__all__ = [
    "Answer",
    "CancelledError",
    "Document",
    "EdgeQAError",
    "Hit",
    "IndexFileError",
    "InputError",
    "Library",
    "MissingExtraError",
    "ModelError",
    "Reader",
    "Section",
    "open",
]


def open(
    path: str | os.PathLike[str],
    *,
    model: str | os.PathLike[str] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> "Library":
    """Opens an index or a bundle. `model`, `device` and `threads` are as for `Reader`."""
    from edgeqa.library import Library

    return Library(path, model, device, threads)


def __getattr__(name: str) -> Any:
    """numpy and onnxruntime load when they are first needed, not at import."""
    if name == "Library":
        from edgeqa.library import Library

        return Library
    if name == "Reader":
        from edgeqa.reader import Reader

        return Reader
    raise AttributeError(f"module 'edgeqa' has no attribute {name!r}")
