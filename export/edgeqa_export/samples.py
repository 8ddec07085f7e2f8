"""Inputs on which a converted or exported model is compared with its original."""

from edgeqa.model.windows import Featuriser, Window

_TEXT = (
    "The Eiffel Tower was built for the World's Fair of 1889 in Paris. It is 330 metres tall, and was designed "
    "by the engineers Maurice Koechlin and Émile Nouguier. It is painted every seven years. "
)
_QUESTIONS = {"When was the tower built?": 1, "how tall is it": 3, "Who designed the Eiffel Tower?": 12}


def sample_windows(featuriser: Featuriser) -> list[Window]:
    """Short, middling and full-length, so that padding and every position are exercised."""
    return [featuriser.windows(featuriser.question(q), "", _TEXT * repeats)[0] for q, repeats in _QUESTIONS.items()]
