"""The terms of each chunk of text that a build has met, so that Python analyses a chunk only once."""

import threading
from itertools import chain
from typing import NamedTuple

import numpy as np

from edgeqa.index.analyser import Analyser

_REMEMBERED = 2_000_000  # chunks, in about 60 MB; then it starts again


class _Known(NamedTuple):
    prints: np.ndarray  # ascending uint64, ending in a sentinel
    spans: np.ndarray  # for each: where its terms start in `terms`, times 2^32, plus how many they are
    terms: np.ndarray


_NOTHING = _Known(np.array([2**64 - 1], np.uint64), np.zeros(1, np.int64), np.empty(0, np.uint64))


class Vocabulary:
    """Shared between threads. Chunks are known by their fingerprints."""

    def __init__(self, language: str) -> None:
        self._analyser = Analyser(language)
        self._known = _NOTHING
        self._lock = threading.Lock()

    def look_up(
        self, prints: np.ndarray, data: bytes, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For distinct chunks in the order of their prints: a table of terms, and each one's start and count in it."""
        with self._lock:
            known = self._known if len(self._known.prints) < _REMEMBERED else _NOTHING
            at = known.prints.searchsorted(prints)
            new = known.prints[at] != prints
            chunks = map(data.__getitem__, map(slice, starts[new].tolist(), ends[new].tolist()))
            hashes = list(map(self._analyser.hashes, map(bytes.decode, chunks)))
            counts = np.fromiter(map(len, hashes), np.int64, len(hashes))
            spans = known.spans[at]
            spans[new] = (len(known.terms) + counts.cumsum() - counts) << 32 | counts
            self._known = known = _Known(
                np.insert(known.prints, at[new], prints[new]),
                np.insert(known.spans, at[new], spans[new]),
                np.concatenate([known.terms, np.fromiter(chain.from_iterable(hashes), np.uint64)]),
            )
        return known.terms, spans >> 32, spans & 0xFFFFFFFF
