"""Text into posting keys, for `--scheme paper`."""

from collections.abc import Iterable

import numpy as np

from edgeqa.index.paper import term_counts
from edgeqa.index.postings import CODE_BITS, TERM_SHIFT
from edgeqa.index.text import Place
from edgeqa_index.pruning import Pruning

_MOST = (1 << CODE_BITS) - 1  # that one posting can count


class PaperInverter:
    def __init__(self, language: str, pruning: Pruning) -> None:
        self._language, self._bigrams = language, pruning.name_bigrams

    def invert(self, stretches: Iterable[tuple[Place, str, int]]) -> np.ndarray:
        """Sorted uint64 keys, for stretches of text with their places and first passages."""
        keys: list[np.ndarray] = []
        for place, text, passage in stretches:
            if place.offset == 0 and text.partition("\n")[0] != place.title:  # DrQA's articles open with their titles
                text = f"{place.title}.\n{text}"
            terms, counts = term_counts(text.encode(errors="replace").decode(), self._language, self._bigrams)
            posted = terms << TERM_SHIFT | passage << CODE_BITS
            full, rest = np.divmod(counts, _MOST)
            keys += np.repeat(posted | _MOST, full), (posted | rest.astype(np.uint64))[rest > 0]
        return np.sort(np.concatenate(keys))
