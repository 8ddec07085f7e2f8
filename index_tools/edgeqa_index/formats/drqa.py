"""DrQA's docs.db."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from edgeqa.errors import InputError
from edgeqa_index.formats.base import File, Item, record_item


def items(file: File) -> Iterator[Item]:
    """Its ids are titles. Its paragraphs are separated by one line end or two."""
    try:
        with closing(sqlite3.connect(f"{file.path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            for number, (id, text) in enumerate(database.execute("SELECT id, text FROM documents"), 1):
                paragraphs = filter(str.strip, str(text or "").split("\n"))
                yield record_item(str(id), str(id), "\n\n".join(paragraphs), f"row {number}")
    except sqlite3.Error as error:
        raise InputError(f"it is an SQLite file, but cannot be read as DrQA's documents(id, text): {error}") from None
