"""An index and a reader together."""

import os
import threading
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from edgeqa.bundles import locate
from edgeqa.documents import Document
from edgeqa.errors import InputError
from edgeqa.index.view import Index, IndexInfo, Within
from edgeqa.paragraphs import ARTICLES_READ, paragraphs
from edgeqa.presets import EVERYTHING, Preset, preset_named
from edgeqa.results import Answer, Hit, clean_text

if TYPE_CHECKING:
    from edgeqa.reader import Reader


class Library:
    """Safe to share between threads. It sees updates to its index as soon as they are complete."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        model: str | os.PathLike[str] | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        index, bundled_model = locate(Path(path))
        self.index = Index(index)
        self._options = (model or bundled_model, device, threads)
        self._reader: Reader | None = None
        self._lock = threading.Lock()
        try:
            if model or device != "auto":  # a mistake in either should show now, not at the first question
                _ = self.reader
        except BaseException:
            self.close()
            raise

    @property
    def reader(self) -> "Reader":
        """Loaded at first use, so that searching alone never pays for a model."""
        with self._lock:
            if self._reader is None:
                from edgeqa.reader import Reader

                self._reader = Reader(*self._options)
            return self._reader

    def ask(
        self,
        question: str,
        top_k: int = 3,
        *,
        preset: str = "balanced",
        min_confidence: float | None = None,
        within: Within = None,
        candidates: Collection[str] | None = None,
    ) -> list[Answer]:
        """Distinct answers, best first. An empty list means "not found here".

        `min_confidence=0` gives the best guess. `within` names documents, files, folders or sources to look
        in. `candidates` lists the only answers allowed.
        """
        hits, depth = self.retrieve(question, preset_named(preset), within)
        return self.reader.answer(question, hits, top_k, depth, min_confidence, candidates)

    def ask_many(
        self,
        questions: Iterable[str],
        top_k: int = 3,
        *,
        preset: str = "balanced",
        min_confidence: float | None = None,
        within: Within = None,
        candidates: Collection[str] | None = None,
    ) -> list[list[Answer]]:
        """What `ask` gives for each question, in order, with a question on each thread."""
        if isinstance(questions, str):
            raise InputError("ask_many takes a list of questions; for one, use ask")
        scope = within if within is None or isinstance(within, str | os.PathLike) else list(within)
        listed = None if candidates is None else frozenset(candidates)

        def ask(question: str) -> list[Answer]:
            return self.ask(
                question, top_k, preset=preset, min_confidence=min_confidence, within=scope, candidates=listed
            )

        return self.reader.workers.map(ask, questions)

    def retrieve(self, question: str, depth: Preset, within: Within = None, spare: int = 0) -> tuple[list[Hit], Preset]:
        """The passages that a reader is offered, with `spare` more, and how deep it is to go into them."""
        if self.index.scheme() == "passages":
            return self.search(question, depth.ranked + spare, within=within), depth
        articles = self.search(question, ARTICLES_READ, within=within)
        return [hit for article in articles for hit in paragraphs(self.index, article)], EVERYTHING

    def search(self, words: str, top_k: int = 20, *, within: Within = None) -> list[Hit]:
        """Passages, best first. In the paper's scheme, the first passage of each article."""
        if top_k < 1:
            raise InputError(f"top_k must be at least 1, not {top_k}")
        return self.index.search(clean_text(words), top_k, within)

    def document(self, id: str) -> Document:
        """The stored document, whose text is what `passage_offset` counts in."""
        return self.index.document(id)

    def info(self) -> IndexInfo:
        return self.index.info()

    def close(self) -> None:
        with self._lock:
            reader = self._reader
        if reader:
            reader.close()
        self.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
