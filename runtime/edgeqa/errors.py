"""Everything that edgeqa raises on purpose."""


class EdgeQAError(Exception):
    """The base class. Messages name the file or value at fault, and the way out."""


class IndexFileError(EdgeQAError):
    """An index is missing, foreign, damaged, busy or of a newer format."""


class ModelError(EdgeQAError):
    """A model is missing, foreign, damaged, of a newer format, or cannot run on the device."""


class InputError(EdgeQAError, ValueError):
    """A question, source, data file or setting cannot be used."""


class MissingExtraError(EdgeQAError):
    """A feature needs packages that are not installed."""


class CancelledError(EdgeQAError):
    """A build was cancelled by its caller. The index is as it was."""
