"""What `edgeqa train --recipe` chooses between."""

from dataclasses import dataclass

DRQA_FEATURES = ("vectors", "tuning", "exact", "lemma", "pos", "ner", "tf", "alignment")
DEFAULT_TAGGER = "en_core_web_sm"


@dataclass(frozen=True)
class Recipe:
    checkpoint: str | None  # None is the paper's way: a new BiLSTM, Adamax, and one paragraph for each question
    spans: bool  # whether the model learns to mark answers
    learning_rate: float
    questions: int  # in a step
    clipped_at: float = 1  # the gradient's norm
    negatives: float = 0  # passages without the answer for each question, on average
    near_misses: float = 0  # the share of gold questions that are also asked with one word changed
    whole: float = 1  # the share of questions whose passages are not cropped: slower, but as they are used
    everyday: float = 0  # made-up questions about manuals, notes and tables, for each real one
    pulled_back: float = 0  # how far the final weights move back to the first: it keeps what the checkpoint knew

    @property
    def as_in_the_paper(self) -> bool:
        return self.checkpoint is None


RECIPES = {
    "minilm": Recipe(
        checkpoint="cross-encoder/ms-marco-MiniLM-L6-v2",
        spans=True,
        learning_rate=1.2e-4,
        questions=24,
        negatives=0.5,
        near_misses=0.2,
        whole=0.35,
        everyday=0.15,
    ),
    "ranker": Recipe(
        checkpoint="cross-encoder/ms-marco-TinyBERT-L2-v2",
        spans=False,
        learning_rate=2e-4,
        questions=16,
        negatives=4,
        everyday=0.3,
        pulled_back=0.5,
    ),
    "drqa": Recipe(checkpoint=None, spans=True, learning_rate=4e-3, questions=32, clipped_at=10),
}
