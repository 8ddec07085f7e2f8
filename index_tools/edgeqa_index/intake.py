"""Reading files and documents into pieces of placed text. One file's failure is that file's alone."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace

from edgeqa.documents import Document, Section
from edgeqa.errors import CancelledError, InputError, MissingExtraError
from edgeqa.index.text import Place
from edgeqa_index import formats
from edgeqa_index.batches import Fragment
from edgeqa_index.claims import Claims
from edgeqa_index.files import reason
from edgeqa_index.formats.base import File, Item, Job, Parsed, digest, spaced
from edgeqa_index.parser_pool import Outcome, ParserPool
from edgeqa_index.report import Progress

_AHEAD = 48  # jobs for each worker, so that the others go on while one parses a long file
_LONGEST_LABEL = 300  # characters of a title or location, which every passage repeats
_REPORT_SECONDS = 0.1


class Intake:
    def __init__(
        self,
        claims: Claims,
        workers: int,
        strict: Callable[[File], bool],
        progress: Callable[[Progress], None] | None,
        cancel: threading.Event | None,
    ) -> None:
        self.failures: dict[str, Exception] = {}  # by file id
        self.notes: dict[str, str] = {}
        self._claims, self._workers, self._strict = claims, workers, strict
        self._progress, self._cancel = progress, cancel
        self._bytes_before = self._bytes_within = self._bytes_total = self._documents = 0
        self._reported = 0.0
        self._with_text: set[str] = set()

    def files(self, files: list[File], named: set[str]) -> Generator[Fragment]:
        """`named` holds the ids of those that were given by name, not found in a folder."""
        self._bytes_total = sum(file.size for file in files)
        pool = ParserPool(self._workers)
        waiting: deque[tuple[File, Item, Future[Outcome]]] = deque()
        try:
            for file in files:
                for found in self._read(file, file.id in named):
                    if isinstance(found, Fragment):
                        yield found
                    elif isinstance(found.content, Job):
                        waiting.append((file, found, pool.submit(found.content)))
                        while waiting and (len(waiting) > _AHEAD * self._workers or waiting[0][2].done()):
                            yield from self._collect(*waiting.popleft())
                self._bytes_before, self._bytes_within = self._bytes_before + file.size, 0
                self._tick()
            while waiting:
                yield from self._collect(*waiting.popleft())
        finally:
            pool.close()
        for file in files:
            if file.id not in self._with_text and file.id not in self.failures:
                self.notes.setdefault(file.id, "it has no text")
        self._tick(last=True)

    def documents(self, documents: Iterable[Document]) -> Generator[Fragment]:
        for number, document in enumerate(documents, 1):
            item = _document_item(document, f"document {number}")
            if id := self._claims.claim(item, ""):
                if id != item.id:
                    raise InputError(f"the id {item.id!r} belongs to a document from a file: choose another")
                assert isinstance(item.content, Parsed)
                yield from self._pieces(None, item, item.content)
            self._documents += 1
            self._tick()
        self._tick(last=True)

    def _read(self, file: File, named: bool) -> Iterator[Fragment | Item]:
        """The text of a file's new documents, or the items whose text a worker must make."""
        try:
            for item in formats.items(replace(file, tally=self._tally), named):
                self._documents += 1
                self._tick()
                if not (id := self._claims.claim(item, file.id)):
                    self._with_text.add(file.id)
                elif isinstance(item.content, Parsed):
                    yield from self._pieces(file, item._replace(id=id), item.content)
                else:
                    yield item._replace(id=id)
        except (InputError, MissingExtraError, OSError) as error:
            self._fail(file, error)

    def _collect(self, file: File, item: Item, future: Future[Outcome]) -> Iterator[Fragment]:
        while not future.done() and wait([future], _REPORT_SECONDS).not_done:
            self._tick()
        outcome = future.result()
        if isinstance(outcome, Parsed):
            yield from self._pieces(file, item, outcome)
        elif item.where:  # one page of a collection
            self.notes[file.id] = f"{self.notes.get(file.id, 'left out:')} {item.id!r} ({outcome})"[:1000]
        else:
            self._fail(file, outcome)

    def _pieces(self, file: File | None, item: Item, parsed: Parsed) -> Iterator[Fragment]:
        file_id, date = (
            (file.id, time.strftime("%Y-%m-%d", time.localtime(file.modified // 10**9))) if file else ("", "")
        )
        if parsed.note:
            self.notes[file_id] = parsed.note
        offset, title, blank = 0, parsed.title[:_LONGEST_LABEL], ""
        for section in parsed.sections:
            if not offset and (not section.text or section.text.isspace()):
                blank += section.text[:_LONGEST_LABEL]  # a document of white space alone is no document
                continue
            place = Place(item.id, title, section.location[:_LONGEST_LABEL], file_id, date, offset)
            yield Fragment(place, blank + section.text, item.digest)
            offset, blank = offset + len(blank) + len(section.text), ""
            self._tick()
        if offset:
            self._with_text.add(file_id)

    def _fail(self, file: File, error: Exception) -> None:
        if self._strict(file):
            kind = MissingExtraError if isinstance(error, MissingExtraError) else InputError
            raise kind(f"{file.path}: {reason(error)}") from error
        self.failures[file.id] = error
        self._claims.withdraw(file.id)

    def _tally(self, position: int) -> None:
        self._bytes_within = position

    def _tick(self, last: bool = False) -> None:
        if self._cancel and self._cancel.is_set():
            raise CancelledError("the build was cancelled; the index is as it was")
        if self._progress and (last or time.monotonic() - self._reported > _REPORT_SECONDS):
            self._reported = time.monotonic()
            self._progress(Progress(self._bytes_before + self._bytes_within, self._bytes_total, self._documents))


def _document_item(document: Document, where: str) -> Item:
    if not isinstance(document, Document):
        raise InputError(f"{where} is a {type(document).__name__}: give only paths, or only Documents")
    if not (isinstance(document.id, str) and document.id and isinstance(document.title, str)):
        raise InputError(f"{where} needs a string, not empty, as its id, and a string as its title")
    sections = [Section(document.text)] if isinstance(document.text, str) else document.text
    sections = list(sections) if isinstance(sections, Iterable) else [sections]
    if not all(isinstance(section, Section) for section in sections):
        raise InputError(f"{where} needs a string or Sections as its text")
    sections = list(spaced(sections))
    parts = [part for section in sections for part in (section.text, section.location)]
    parsed = Parsed(document.title, sections)
    return Item(document.id, digest(document.title, *parts), parsed, where)
