"""Saying what to install when an optional package is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from edgeqa.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Put around the imports of a feature."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the package {error.name}, from the extra [{extra}]: "
            f'in edgeqa\'s source folder, run pip install ".[{extra}]"'
        ) from error
