"""Exact top-k search over the segments of one manifest."""

from collections import OrderedDict
from itertools import pairwise

import lmdb
import numpy as np

from edgeqa.index import postings, weights
from edgeqa.index.analyser import STOP, Analyser, bigram_hash
from edgeqa.index.manifest import Manifest
from edgeqa.index.segment import Segment

_DEPTH = 64  # scores are scanned as columns of this many: the columns' maxima say which few to look into
_CACHED_POSTINGS = 6_000_000  # 72 MB. Questions share their common words, whose lists take longest to decode.
_WORTH_CACHING = 1000  # postings

Weighted = dict[int, tuple[np.ndarray, np.ndarray]]  # for each segment, passages and what each gains


class Searcher:
    """Not for two threads at once; the store's lock sees to that."""

    def __init__(self, manifest: Manifest, segments: list[Segment]) -> None:
        self._analyser = Analyser(manifest.settings.language)
        self._segments = segments
        self._passages = sum(entry.passages for entry in manifest.segments)
        characters = sum(entry.characters for entry in manifest.segments)
        self._saturated = weights.saturated(max(1, characters) / max(1, self._passages))
        largest = max((entry.passages for entry in manifest.segments), default=0)
        self._scores = np.zeros(largest + _DEPTH, np.float32)
        self._cache: OrderedDict[int, Weighted] = OrderedDict()
        self._cached = 0

    def best(
        self, transaction: lmdb.Transaction, words: str, count: int, hidden: list[np.ndarray | None]
    ) -> list[tuple[int, int, float]]:
        """Segment, passage and score, best first. `hidden` picks out each segment's passages to pass over."""
        terms = [self._weighted(transaction, term, weight) for term, weight in self._terms(words).items()]
        found: list[tuple[int, int, float]] = []
        for position, segment in enumerate(self._segments):
            lists = [term[position] for term in terms if position in term]
            if not lists:
                continue
            scores = self._scores[: -(-len(segment.tables.lengths) // _DEPTH) * _DEPTH]
            scores.fill(0)
            lists.sort(key=lambda pair: len(pair[0]))
            passages, gains = lists.pop()
            scores[passages] = gains  # faster than adding, and the longest list is about half of all
            for passages, gains in lists:
                np.add.at(scores, passages, gains)
            if hidden[position] is not None:
                scores[: len(segment.tables.lengths)][hidden[position]] = 0
            passages = _contenders(scores, count)
            final = scores[passages] * weights.lead_prior(segment.tables, passages)
            top = (-final).argsort(kind="stable")[:count]
            found += zip([position] * len(top), passages[top].tolist(), final[top].tolist(), strict=True)
        return sorted(found, key=lambda hit: -hit[2])[:count]

    def _terms(self, words: str) -> dict[int, float]:
        hashes = self._analyser.hashes(words)
        pairs = {bigram_hash(a, b): weights.BIGRAM_WEIGHT for a, b in pairwise(hashes) if STOP not in (a, b)}
        return {word: 1.0 for word in hashes if word != STOP} | pairs

    def _weighted(self, transaction: lmdb.Transaction, term: int, weight: float) -> Weighted:
        if term in self._cache:
            self._cache.move_to_end(term)
            return self._cache[term]
        stored = [segment.postings(transaction, term) for segment in self._segments]
        holding = sum(len(planes[0]) for planes in stored if planes)
        weighted = {}
        for position, planes in enumerate(stored):
            if planes:
                passages, codes = postings.decode(planes)
                cells = self._segments[position].tables.lengths.take(passages, mode="clip").astype(np.uint16)
                cells <<= postings.CODE_BITS
                cells |= codes
                gains = self._saturated.take(cells, mode="clip")
                gains *= weight * weights.idf(self._passages, holding)
                weighted[position] = passages, gains
        if holding >= _WORTH_CACHING:
            self._cache[term] = weighted
            self._cached += holding
            while self._cached > _CACHED_POSTINGS:
                self._cached -= sum(len(gains) for _, gains in self._cache.popitem(last=False)[1].values())
        return weighted


def _contenders(scores: np.ndarray, count: int) -> np.ndarray:
    """The passages that the lead prior could still bring among the best `count`."""
    columns = scores.reshape(_DEPTH, -1)
    maxima = columns.view(np.int32).max(axis=0).view(np.float32)  # positive floats order as integers, which is faster
    pool = maxima if len(maxima) > 4 * count else scores
    floor = np.partition(pool, -count)[-count] if count < len(pool) else 0
    floor = max(floor / (1 + weights.LEAD_BONUS), 1e-9)
    promising = np.flatnonzero(maxima >= floor)
    inside = np.flatnonzero(columns[:, promising] >= floor)
    passages: np.ndarray = inside // len(promising) * len(maxima) + promising[inside % len(promising)]
    return passages
