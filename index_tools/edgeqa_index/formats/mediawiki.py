"""MediaWiki XML dumps: each article's last revision, without redirects and other namespaces."""

from collections.abc import Iterator
from xml.etree import ElementTree

from edgeqa.errors import InputError
from edgeqa_index.files import open_bytes
from edgeqa_index.formats.base import File, Item, Job, digest
from edgeqa_index.formats.wikitext import parse_article


def items(file: File) -> Iterator[Item]:
    with open_bytes(file.path, file.tally) as stream:
        try:
            events = ElementTree.iterparse(stream, ("start", "end"))
            _, root = next(events)
            text, number = "", 0
            for event, element in events:
                if event == "start":
                    continue
                if element.tag.endswith("revision"):
                    text = element.findtext("{*}text") or ""
                    element.clear()
                elif element.tag.endswith("page"):
                    number += 1
                    title = element.findtext("{*}title") or ""
                    redirect = element.find("{*}redirect") is not None or text[:9].upper() == "#REDIRECT"
                    if element.findtext("{*}ns", "0") == "0" and not redirect:
                        job = Job(parse_article, (title, text), len(text))
                        yield Item(title, digest(title, text), job, f"page {number}")
                    text = ""
                    root.clear()
        except ElementTree.ParseError as error:
            raise InputError(f"it is truncated, or not well-formed XML ({error})") from None
