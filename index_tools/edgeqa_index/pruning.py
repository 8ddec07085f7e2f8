"""The levels of `--prune`: which postings are worth their space."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Pruning:
    """Bigrams with a number, as in "shed 52", and those in a heading are always kept."""

    all_bigrams: bool
    name_bigrams: bool  # two capitalised words
    commonest: float = math.inf  # a word in more than this share of a large segment's passages is dropped


LEVELS = {
    "none": Pruning(all_bigrams=True, name_bigrams=True),
    "default": Pruning(all_bigrams=False, name_bigrams=True),
    "small": Pruning(all_bigrams=False, name_bigrams=False),
    "tiny": Pruning(all_bigrams=False, name_bigrams=False, commonest=0.02),
}
