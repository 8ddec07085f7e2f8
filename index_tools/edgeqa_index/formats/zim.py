"""Kiwix ZIM files: each HTML entry that is not a redirect."""

from collections.abc import Iterator

from libzim.reader import Archive

from edgeqa.errors import InputError
from edgeqa_index import limits
from edgeqa_index.formats.base import File, Item, Job, digest
from edgeqa_index.formats.html import parse_page


def items(file: File) -> Iterator[Item]:
    try:
        archive = Archive(file.path)
        for number in range(archive.entry_count):
            entry = archive._get_entry_by_id(number)  # the library's only way to list entries
            if file.tally:
                file.tally(file.size * number // archive.entry_count)
            if entry.is_redirect or not (item := entry.get_item()).mimetype.startswith("text/html"):
                continue
            limits.check_size(item.size, limits.MARKUP_BYTES, f"its page {entry.path}")
            page = bytes(item.content).decode(errors="replace")
            if 'http-equiv="refresh"' not in page[:1000]:
                job = Job(parse_page, (page, entry.title), len(page))
                yield Item(f"{file.id}/{entry.path}", digest(entry.title, page), job, entry.path)
    except RuntimeError as error:
        raise InputError(f"it is damaged, or not a ZIM file ({error})") from None
