"""What `edgeqa train --recipe` chooses between."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    checkpoint: str
    spans: bool  # whether the model learns to mark answers, besides judging relevance
    learning_rate: float
    questions: int  # in a step
    negatives: float  # passages without the answer for each question, on average
    near_misses: float  # the share of gold questions that are also asked with one word changed
    whole: float  # the share of questions whose passages are not cropped: slower, but as they are used
    pulled_back: float = 0  # how far the final weights move back to the first: it keeps what the checkpoint knew


RECIPES = {
    "minilm": Recipe(
        checkpoint="cross-encoder/ms-marco-MiniLM-L6-v2",
        spans=True,
        learning_rate=1.2e-4,
        questions=24,
        negatives=0.5,
        near_misses=0.25,
        whole=0.25,
    ),
    "ranker": Recipe(
        checkpoint="cross-encoder/ms-marco-TinyBERT-L2-v2",
        spans=False,
        learning_rate=2e-4,
        questions=16,
        negatives=4,
        near_misses=0,
        whole=1,
        pulled_back=0.5,
    ),
}
