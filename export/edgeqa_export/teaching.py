"""A stronger model's view of each answering passage, stored with the data so that it is computed once."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from edgeqa.errors import InputError
from edgeqa.model.loaded import Model
from edgeqa.model.workers import Workers
from edgeqa.results import Passage
from edgeqa_export.datasets import Context, Example

_SPANS = 24  # softened, these hold nearly all of a teacher's probability
_PASSAGES = 2  # of a question: training seldom draws the later ones
_AT_ONCE = 256  # questions


def teach(teacher: Path, examples: list[Example], device: str) -> Iterator[Example]:
    """The examples, with the teacher's likeliest spans in the first passages that answer them.

    Spans are in characters, so teacher and student need not share a vocabulary.
    """
    workers = Workers(None)
    model = Model(teacher, device, workers)

    def taught(question: str, context: Context) -> Context:
        passage = Passage(passage=context.text, title=context.title, document_id="")
        readings = model.read(model.question(question), [passage], _SPANS)[0][:_SPANS]
        return replace(context, taught=[(span.start, span.end, round(span.logit, 2)) for span, _ in readings])

    def lesson(example: Example) -> Example:
        chosen = [context for context in example.contexts if context.spans][:_PASSAGES]
        try:
            return replace(
                example, contexts=[taught(example.question, c) if c in chosen else c for c in example.contexts]
            )
        except InputError:  # a question that the teacher cannot read still has its own label
            return example

    try:
        for first in range(0, len(examples), _AT_ONCE):
            yield from workers.map(lesson, examples[first : first + _AT_ONCE])
    finally:
        workers.close()
