"""The layout of a bundle: a folder with an index and the model to ask it with."""

from pathlib import Path

from edgeqa.errors import IndexFileError

BUNDLE_INDEX = "index.eqa"
BUNDLE_MODEL = "model"
BUNDLE_CHECKSUMS = "SHA256SUMS"


def locate(path: Path) -> tuple[Path, Path | None]:
    """The index that a path means, and its model if the path is a bundle."""
    path = path.expanduser()
    if not path.is_dir():
        return path, None
    if not (path / BUNDLE_CHECKSUMS).is_file():
        raise IndexFileError(
            f"{path} is a folder, not an index or a bundle: index it with `edgeqa index {path} -o NAME.eqa`"
        )
    return path / BUNDLE_INDEX, path / BUNDLE_MODEL
