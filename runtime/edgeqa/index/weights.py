"""TF-IDF weights. They are applied when searching, so that an update rewrites nothing.

    score = prior(passage) * sum over the question's terms of weight * idf * f / (f + k(length))

The numbers were fitted on training questions, to put an answer among the first passages.
"""

import math

import numpy as np

from edgeqa.index.postings import CODE_BITS, IN_HEADING, MAX_COUNT
from edgeqa.index.segment import LENGTH_STEP, Tables

SATURATION = 0.6  # higher rewards repeating one word over having all of them
LENGTH_NORMALISATION = 0.25
HEADING_COUNT = 3  # a term in the heading counts as this many in the text
BIGRAM_WEIGHT = 0.25
LEAD_BONUS = 0.17  # for a document's first passage, halved for its second, and so on: openings hold key facts
LENGTH_POWER = 0.065  # a longer passage has more room for an answer

_LENGTHS = (np.arange(256) + 0.5) * LENGTH_STEP


def idf(passages: int, holding: int) -> float:
    """Never zero, so that a word found in every passage of a small library still finds them."""
    return math.log(1 + passages / holding)


def saturated(mean_length: float) -> np.ndarray:
    """(256 * 16,) float32: f / (f + k), indexed by length unit * 16 + code."""
    codes = np.arange(1 << CODE_BITS)
    counts = (codes & MAX_COUNT) + HEADING_COUNT * (codes >= IN_HEADING)
    k = SATURATION * (1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * _LENGTHS / mean_length)
    table = counts / (counts + k[:, None]) * (_LENGTHS[:, None] / mean_length) ** LENGTH_POWER
    return np.asarray(table.ravel(), np.float32)


def lead_prior(tables: Tables, passages: np.ndarray) -> np.ndarray:
    """From 1 to 1 + LEAD_BONUS, by each passage's position in its document."""
    starts = tables.document_starts
    position = passages - starts[starts.searchsorted(passages.astype(np.int32), "right") - 1]
    return np.asarray(1 + LEAD_BONUS / (1 + position))
