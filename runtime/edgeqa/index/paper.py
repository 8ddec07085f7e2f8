"""DrQA's retriever: its terms, for writing and for reading, and its scores over whole articles.

A term's count in a stretch of an article is posted on that stretch's first passage, as codes that add up to it.
"""

import re
import unicodedata
from collections import Counter
from functools import cache
from itertools import compress, pairwise
from operator import and_

import lmdb
import mmh3
import numpy as np

from edgeqa.index import postings
from edgeqa.index.analyser import HASH_BITS
from edgeqa.index.snapshot import Snapshot
from edgeqa.stop_words import stop_words

BUCKET_BITS = 24
_TOKEN = re.compile(r"[^\W_]+|\S")


def term_counts(text: str, language: str, bigrams: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Ascending uint64 terms, which are buckets in a hash's top bits, and how often the text has each."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFC", text).lower())
    dropped = _dropped(language)
    kept = [token not in dropped for token in tokens]
    grams = Counter(compress(tokens, kept))
    if bigrams:
        grams.update(map(" ".join, compress(pairwise(tokens), map(and_, kept, kept[1:]))))
    hashes = np.fromiter(map(mmh3.mmh3_32_uintdigest, map(str.encode, grams)), np.uint64, len(grams))
    buckets, bucket_of = np.unique(hashes % (1 << BUCKET_BITS), return_inverse=True)
    counts = np.bincount(bucket_of, np.fromiter(grams.values(), np.int64, len(grams)), len(buckets))
    return buckets << (HASH_BITS - BUCKET_BITS), counts.astype(np.int64)


@cache
def _dropped(language: str) -> frozenset[str]:
    """Stop words, and characters that are punctuation or invisible."""
    signs = (sign for sign in map(chr, range(1 << 16)) if unicodedata.category(sign)[0] in "PC")
    return stop_words(language).union(signs)


class PaperSearcher:
    def __init__(self, transaction: lmdb.Transaction, snapshot: Snapshot) -> None:
        self._language, self._segments = snapshot.manifest.settings.language, snapshot.segments
        ids = np.concatenate([np.empty(0, np.uint64), *(s.catalogue(transaction).ids for s in self._segments)])
        live = np.flatnonzero(np.concatenate([np.empty(0, bool), *snapshot.live]))
        self._firsts = np.cumsum([0, *map(len, snapshot.live)])  # of each segment's documents, among all
        # An article may span segments: each of its parts counts for the first. A deleted one counts for -1.
        _, first, same = np.unique(ids[live], return_index=True, return_inverse=True)
        self._article_of = np.full(len(ids), -1)
        self._article_of[live] = live[first][same]
        self._articles = len(first)

    def best(
        self, transaction: lmdb.Transaction, words: str, count: int, hidden: list[np.ndarray | None]
    ) -> list[tuple[int, int, float]]:
        """Each article's segment, first passage and score, best first."""
        scores = np.zeros(len(self._article_of))
        for term, asked in zip(*term_counts(words, self._language), strict=True):
            articles, counts = self._postings(transaction, int(term))
            idf = max(0, np.log((self._articles - len(articles) + 0.5) / (len(articles) + 0.5)))
            scores[articles] += np.log1p(asked) * idf * np.log1p(counts) * idf
        for segment, first, passages in zip(self._segments, self._firsts, hidden, strict=False):
            if passages is not None:
                marked = np.zeros(len(segment.tables.lengths), bool)
                marked[passages] = True
                scores[first + np.flatnonzero(marked[segment.tables.document_starts[:-1]])] = 0
        found = np.flatnonzero(scores)
        best = []
        for article in found[(-scores[found]).argsort(kind="stable")[:count]].tolist():
            position = int(self._firsts.searchsorted(article, "right")) - 1
            passage = self._segments[position].tables.document_starts[article - self._firsts[position]]
            best.append((position, int(passage), float(scores[article])))
        return best

    def _postings(self, transaction: lmdb.Transaction, term: int) -> tuple[np.ndarray, np.ndarray]:
        """The live articles that have a term, and its count in each."""
        owners, counts = [np.empty(0, np.int64)], [np.empty(0, np.uint8)]
        for segment, first in zip(self._segments, self._firsts, strict=False):
            if planes := segment.postings(transaction, term):
                passages, codes = postings.decode(planes)
                owners.append(
                    self._article_of[first + segment.tables.document_starts.searchsorted(passages, "right") - 1]
                )
                counts.append(codes)
        articles, article_of = np.unique(np.concatenate(owners), return_inverse=True)
        totals = np.bincount(article_of, np.concatenate(counts), len(articles))
        return articles[articles >= 0], totals[articles >= 0]
