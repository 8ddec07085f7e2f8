"""Examples into groups: the windows of one question, which compete with each other."""

import random
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from operator import itemgetter

from edgeqa.model.windows import Featuriser, Window
from edgeqa.sentences import sentence_spans
from edgeqa.stop_words import stop_words
from edgeqa_export.datasets import Context, Example
from edgeqa_export.everyday import everyday_example
from edgeqa_export.near_misses import NearMisses
from edgeqa_export.recipes import Recipe

_WORD = re.compile(r"\w+")
_FILLER = stop_words("english")
_QUESTION_WORDS = {"who", "when", "where", "why", "how", "many", "much"}
_CROP_CHARACTERS = (150, 520)  # about 30 to 110 tokens; short windows make training go further
_UNTITLED = 0.35  # `Reader.read` has no title, and many files have none that means anything
_KEYWORDS_ONLY = 0.06
_DISTANT_NEGATIVES = 3  # times the recipe's: without a gold paragraph, choosing the passage is the lesson


@dataclass(frozen=True)
class Group:
    windows: list[Window]
    spans: list[list[tuple[int, int]]]  # for each window, the first and last token of each answer in it
    taught: list[dict[tuple[int, int], float]]  # for each window, a teacher's logits for such spans


class Grouper:
    def __init__(self, examples: list[Example], featuriser: Featuriser, recipe: Recipe) -> None:
        self._featuriser = featuriser
        self._recipe = recipe
        self._near_misses = NearMisses(example.question for example in examples if example.article)

    def groups(self, example: Example, rng: random.Random) -> list[Group]:
        """The question's own group, and sometimes a near miss of it or a made-up question."""
        recipe = self._recipe
        positives = [context for context in example.contexts if context.spans]
        negatives = [context for context in example.contexts if not context.spans]
        if recipe.as_in_the_paper:
            return [self._group(example.question, [rng.choice(positives or negatives)])]
        if example.article:
            chosen, wanted = example.contexts[:1], recipe.negatives
        else:  # some matches are by chance: offer two, and let the model find the true one
            chosen = _favouring_the_first(positives, 2, rng)
            wanted = max(recipe.negatives, min(2, recipe.negatives * _DISTANT_NEGATIVES))
        negatives = [context for context in negatives if context not in chosen]
        chosen = chosen + _favouring_the_first(negatives, int(wanted + rng.random()), rng)
        if rng.random() >= recipe.whole:
            characters = rng.randint(*_CROP_CHARACTERS)
            chosen = [_crop(context, example.question, characters, rng) for context in chosen]
        if example.article and rng.random() < _UNTITLED * recipe.spans:
            chosen = [replace(context, title="") for context in chosen]
        groups = [self._group(_as_typed(example.question, rng), chosen)]
        if example.article and chosen[0].spans and rng.random() < recipe.near_misses:
            gold = _crop(chosen[0], example.question, rng.randint(0, _CROP_CHARACTERS[1]), rng)
            if changed := self._near_misses.change(example.question, gold, rng):
                groups.append(self._group(_as_typed(changed[0], rng), [changed[1]]))
        if rng.random() < recipe.everyday:
            made = everyday_example(rng)
            groups.append(self._group(_as_typed(made.question, rng), made.contexts))
        return groups

    def _group(self, question: str, contexts: list[Context]) -> Group:
        asked = self._featuriser.question(question, clipped=True)
        group = Group([], [], [])
        for context in contexts:
            cut = self._featuriser.windows(asked, context.title, context.text)
            windows = [replace(window, offsets=list(window.offsets)) for window in cut]  # they are searched often
            labelled = [(w, [at for span in context.spans if (at := _within(w, *span))]) for w in windows]
            window, spans = max(labelled, key=lambda pair: len(pair[1]))
            group.windows.append(window)
            group.spans.append(spans)
            worst_first = reversed(context.taught)  # so that the best of equal spans stays
            group.taught.append({at: logit for *span, logit in worst_first if (at := _within(window, *span))})
        return group


def _within(window: Window, start: float, end: float) -> tuple[int, int] | None:
    """The rows of the first and last token of a range of characters, if the window has them all."""
    offsets = window.offsets
    if not offsets or start < offsets[0][0] - 1 or end > offsets[-1][1] + 1:  # a label may take in a space
        return None
    first, last = bisect_right(offsets, start, key=itemgetter(1)), bisect_left(offsets, end, key=itemgetter(0)) - 1
    return (window.text_start + first, window.text_start + last) if first <= last else None


def _favouring_the_first(contexts: list[Context], count: int, rng: random.Random) -> list[Context]:
    """Contexts come best match first, and those are the ones that the model will meet."""
    order = sorted(range(len(contexts)), key=lambda rank: rng.expovariate(1 / (rank + 1)))
    return [contexts[rank] for rank in order[:count]]


def _crop(context: Context, question: str, characters: int, rng: random.Random) -> Context:
    """Whole sentences around the answer or, where there is none, around the best match of the question."""
    sentences = sentence_spans(context.text)
    asked = set(_WORD.findall(question.lower())) - _FILLER

    def appeal(sentence: tuple[int, int]) -> tuple[bool, int, float]:
        start, end = sentence
        answers = any(start <= span[0] < end for span in context.spans)
        return answers, len(asked.intersection(_WORD.findall(context.text[start:end].lower()))), rng.random()

    first = last = sentences.index(max(sentences, key=appeal))
    while last + 1 < len(sentences) and any(start < sentences[last][1] < end for start, end in context.spans):
        last += 1
    while sentences[last][1] - sentences[first][0] < characters and last - first + 1 < len(sentences):
        if first > 0 and (last + 1 == len(sentences) or rng.random() < 0.6):
            first -= 1
        else:
            last += 1
    left, right = sentences[first][0], sentences[last][1]
    spans = [(start - left, end - left) for start, end in context.spans if left <= start and end <= right]
    taught = [
        (start - left, end - left, logit) for start, end, logit in context.taught if left <= start and end <= right
    ]
    return Context(context.title, context.text[left:right], spans, taught)


def _as_typed(question: str, rng: random.Random) -> str:
    """With or without its question mark, sometimes in lower case, now and then as bare keywords."""
    question = question.rstrip("? ")
    if rng.random() < _KEYWORDS_ONLY:
        dropped = _FILLER - _QUESTION_WORDS
        return " ".join(word for word in question.lower().split() if word not in dropped) or question
    return rng.choice([question + "?", question + "?", question.lower()])
