"""Past these a file is refused at once. The manual lists them."""

from edgeqa.errors import InputError

MB = 1 << 20
MARKUP_BYTES = 64 * MB  # an HTML, Markdown or reStructuredText file, or one page of a book or collection
JSON_BYTES = 256 * MB  # a JSON file, which is parsed whole; also one line of any streamed file
PACKAGE_BYTES = 2048 * MB  # a PDF, DOCX, PPTX or EPUB, with its pictures
UNPACKED_MARKUP_BYTES = 256 * MB  # all the XML and HTML inside a DOCX, PPTX or EPUB
COMPRESSION_RATIO = 500  # of a compressed stream, once it has given COMPRESSION_GRACE bytes
COMPRESSION_GRACE = 64 * MB
NESTING = 100  # folders in folders, and values in JSON
HTML_NESTING = 5000
PARSE_SECONDS = 120  # for one file or page, plus PARSE_SECONDS_PER_MB
PARSE_SECONDS_PER_MB = 5


def check_size(size: int, limit: int, what: str = "it") -> None:
    if size > limit:
        raise InputError(f"{what} is larger than the limit of {limit // MB:,} MB")
