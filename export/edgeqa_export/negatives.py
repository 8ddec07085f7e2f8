"""Passages without the answer, for data that comes with gold paragraphs only."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from edgeqa.model.pieces import Pieces
from edgeqa_export.datasets import Context, Example

_KEPT = 6
_QUESTIONS_AT_ONCE = 1000


def add_negatives(examples: list[Example], featuriser: Pieces) -> list[Example]:
    """Gives each question with only a gold paragraph the data's paragraphs that resemble it most."""
    alone = [i for i, example in enumerate(examples) if example.article and len(example.contexts) == 1]
    if not alone:
        return examples
    paragraphs = list({(c.title, c.text): None for i in alone for c in examples[i].contexts})
    pool = [Context(title, text) for title, text in paragraphs]
    present = _presence([f"{title} {text}" for title, text in paragraphs], featuriser)  # (paragraphs, pieces)
    rarity = np.log(len(pool) / (1 + present.sum(axis=0)) + 1) ** 2
    weights = present.multiply(rarity).multiply(present.sum(axis=1)[:, None] ** -0.25).T.tocsr()
    examples = list(examples)
    for first in range(0, len(alone), _QUESTIONS_AT_ONCE):
        batch = alone[first : first + _QUESTIONS_AT_ONCE]
        scores = (_presence([examples[i].question for i in batch], featuriser) @ weights).toarray()
        for i, row in zip(batch, scores, strict=True):
            example = examples[i]
            best = np.argpartition(-row, min(_KEPT, len(row) - 1))[: _KEPT + 1]
            negatives = [
                pool[p]
                for p in best[np.argsort(-row[best])]
                if pool[p].text != example.contexts[0].text
                and not any(answer.lower() in pool[p].text.lower() for answer in example.answers)
            ]
            examples[i] = replace(example, contexts=example.contexts + negatives)
    return examples


def _presence(texts: list[str], featuriser: Pieces) -> sparse.csr_array:
    """(texts, word pieces): 1 where the text has the piece."""
    rows = [np.unique(featuriser.ids(text)).astype(np.int32) for text in texts]
    columns, ends = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    shape = (len(texts), featuriser.tokenizer.get_vocab_size())
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), shape)
