"""Comparing text with a question's known answers, by SQuAD's and DrQA's rules."""

import re
import string
import unicodedata
from collections import Counter
from functools import lru_cache

from edgeqa.errors import InputError
from edgeqa_export.datasets import Example

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|\S")
_LETTER = r"[^\W\u3400-\u9fff]"  # Han is written without spaces, so an answer may start anywhere in it


def normalised(text: str) -> str:
    return " ".join(_ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split())


def exact_match(prediction: str, example: Example) -> bool:
    """As in DrQA, a regular expression must match from the start of the prediction."""
    if not example.answers or not prediction:
        return not example.answers and not prediction
    if example.regex:
        return bool(_pattern(tuple(example.answers), True).match(unicodedata.normalize("NFC", prediction)))
    return normalised(prediction) in map(normalised, example.answers)


def f1(prediction: str, example: Example) -> float:
    if example.regex or not example.answers:
        return float(exact_match(prediction, example))
    predicted, best = Counter(normalised(prediction).split()), 0.0
    for answer in example.answers:
        gold = Counter(normalised(answer).split())
        if shared := (predicted & gold).total():
            best = max(best, 2 * shared / (predicted.total() + gold.total()))
    return best


def answer_spans(text: str, example: Example) -> list[tuple[int, int]]:
    """Where the text holds an answer: the same tokens in any case, or a match of the expression."""
    answers = example.answers
    if not example.regex:  # most passages lack most answers, which a plain search shows many times faster
        bare = "".join(text.lower().split())
        answers = [answer for answer in answers if "".join(answer.lower().split()) in bare]
    if not answers:
        return []
    return [found.span() for found in _pattern(tuple(answers), example.regex).finditer(text) if found[0]]


@lru_cache(maxsize=64)
def _pattern(answers: tuple[str, ...], regex: bool) -> re.Pattern[str]:
    if regex:
        try:
            return re.compile("|".join(answers), re.IGNORECASE | re.MULTILINE)
        except re.error as error:
            raise InputError(f"the answer {answers[0]!r} is not a regular expression: {error}") from error
    forms = [_TOKEN.findall(answer) for answer in sorted(answers, key=len, reverse=True)]
    either = "|".join(r"\s*".join(map(re.escape, tokens)) for tokens in forms if tokens)
    return re.compile(rf"(?<!{_LETTER})(?:{either})(?!{_LETTER})", re.IGNORECASE)
