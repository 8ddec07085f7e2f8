"""Questions that a passage almost answers, made by changing a word that the two share."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterable

from edgeqa.sentences import sentence_spans
from edgeqa.stop_words import stop_words
from edgeqa_export.datasets import Context

_WORD = re.compile(r"\w+")
_STOP_WORDS = stop_words("english")
_PAIRS = """first/last begin/end began/ended start/end started/ended start/stop open/close opened/closed
    born/buried die/marry died/married win/lose won/lost largest/smallest highest/lowest oldest/youngest
    longest/shortest earliest/latest maximum/minimum north/south east/west northern/southern eastern/western
    increase/decrease increased/decreased rise/fall rose/fell buy/sell bought/sold built/destroyed
    founded/dissolved established/abolished created/destroyed join/leave joined/left arrive/depart
    import/export father/mother son/daughter husband/wife brother/sister male/female men/women king/queen
    summer/winter upper/lower best/worst support/oppose supported/opposed accept/reject accepted/rejected
    allow/forbid allowed/banned add/remove added/removed gain/lose public/private major/minor early/late
    high/low large/small new/old positive/negative include/exclude introduced/discontinued second/third
    released/withdrawn appointed/dismissed launched/cancelled inner/outer width/height population/area"""
_OPPOSITES: dict[str, list[str]] = defaultdict(list)
for _one, _other in (pair.split("/") for pair in _PAIRS.split()):
    _OPPOSITES[_one].append(_other)
    _OPPOSITES[_other].append(_one)

# A changed question often reads oddly. So that oddness does not give it away, this share of the changes is
# made in the passage as well, which keeps the question answerable.
_CHANGED_IN_BOTH = 0.3
_IDENTIFIERS = 0.2  # the share of names that become model numbers, which manuals have and Wikipedia lacks


class NearMisses:
    """Draws replacements from other questions: words of the same form, in the same place."""

    def __init__(self, questions: Iterable[str]) -> None:
        self._pools: dict[tuple[str, str], list[str]] = defaultdict(list)
        for question in questions:
            for word, slot in _slots(question):
                self._pools[slot].append(word)

    def change(self, question: str, gold: Context, rng: random.Random) -> tuple[str, Context] | None:
        """The changed pair, whose context has no span if it no longer answers; None if no word is shared."""
        start, end = gold.spans[0]
        around = [span for span in sentence_spans(gold.text) if span[0] < end and span[1] > start]
        evidence = f"{gold.title} {gold.text[around[0][0] : start]} {gold.text[end : around[-1][1]]}"
        stems = {word[:4] for word in _WORD.findall(evidence.lower())}
        shared = [(word, slot) for word, slot in _slots(question) if word[:4].lower() in stems]
        if not shared:
            return None
        word, slot = rng.choice(shared)
        asked, stated = rng.choice(self._pools[slot] or [word]), word
        if opposed := [word for word, _ in shared if word in _OPPOSITES]:
            word = stated = rng.choice(opposed)
            asked = rng.choice(_OPPOSITES[word])
        elif word.isdecimal():
            asked = str(abs(int(word) + rng.choice([-1, 1]) * rng.randint(1, 30)))
        elif word.istitle() and rng.random() < _IDENTIFIERS:
            series = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 3))) + rng.choice(["-", ""])
            number = rng.randrange(10, 990, rng.choice([1, 10]))
            asked, stated = f"{series}{number}", f"{series}{number + rng.choice([1, 2, 10, 20, 100])}"
        if asked.lower()[:5] in f"{gold.title} {gold.text}".lower():
            return None
        exact = re.compile(rf"\b{re.escape(word)}\b", re.IGNORECASE)
        answerable = bool(exact.search(evidence)) and rng.random() < _CHANGED_IN_BOTH
        title, before, answer, after = (
            exact.sub(asked if answerable else stated, part)
            for part in (gold.title, gold.text[:start], gold.text[start:end], gold.text[end:])
        )
        spans = [(len(before), len(before) + len(answer))] if answerable else []
        return exact.sub(asked, question), Context(title, before + answer + after, spans)


def _slots(question: str) -> list[tuple[str, tuple[str, str]]]:
    """Each content word with its slot: the stop word before it, if any, and its form."""
    words = _WORD.findall(question)
    slots = []
    for position in range(1, len(words)):
        word, before = words[position], words[position - 1].lower()
        # The noun of "which river" says what is wanted; a passage answers without it.
        if word.lower() in _STOP_WORDS or len(word) < 3 or before in ("what", "which", "many"):
            continue
        if word[0].isupper():
            form = "name"
        else:
            last = "last" if position == len(words) - 1 else ""
            form = last + next((ending for ending in ("ed", "ing", "ly", "s") if word.endswith(ending)), "")
        slots.append((word, (before if before in _STOP_WORDS else "", form)))
    return slots
