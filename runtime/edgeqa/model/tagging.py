"""Parts of speech, named entities and lemmas from spaCy, for words that are already split."""

import sys
import threading
from collections.abc import Iterable, Iterator
from functools import cache

from edgeqa.errors import ModelError
from edgeqa.extras import needs_extra

Tags = dict[str, list[str]]  # under "pos", "ner" and "lemma", one for each word


class Tagger:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        with needs_extra("tags", "A reader with tags or lemmas"):
            import spacy
        try:
            self._pipeline = spacy.load(name, exclude=["parser", "senter"])
        except OSError as error:
            raise ModelError(f"spaCy cannot load the pipeline {name}: run python -m spacy download {name}") from error
        self._known: dict[str, Tags] = {}
        self._lock = threading.Lock()

    def labels(self) -> dict[str, list[str]]:
        pipes = self._pipeline.pipe_labels
        return {"pos": list(pipes.get("tagger", [])), "ner": list(pipes.get("ner", []))}

    def tags(self, text: str, words: list[str]) -> Tags:
        with self._lock:
            return self._known.get(text) or next(self._tagged([words]))

    def remember(self, texts: dict[str, list[str]]) -> None:
        """Tags texts in batches, which is several times faster, and keeps the result."""
        with self._lock:
            new = [text for text in texts if text not in self._known]
            self._known.update(zip(new, self._tagged(map(texts.__getitem__, new)), strict=True))

    def _tagged(self, texts: Iterable[list[str]]) -> Iterator[Tags]:
        from spacy.tokens import Doc

        for doc in self._pipeline.pipe(Doc(self._pipeline.vocab, words) for words in texts):
            yield {
                "pos": [sys.intern(token.tag_) for token in doc],
                "ner": [sys.intern(token.ent_type_) for token in doc],
                "lemma": [sys.intern((token.lemma_ or token.text).lower()) for token in doc],
            }


tagger_named = cache(Tagger)
