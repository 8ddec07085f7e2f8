"""The weights that a run starts from."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch

from edgeqa.errors import InputError
from edgeqa.model.tagging import tagger_named
from edgeqa.model.words import TAGGED, UNKNOWN, WordLayout, Words, split_words
from edgeqa_export.bilstm import BiLstm, BiLstmShape
from edgeqa_export.checkpoint import Checkpoint
from edgeqa_export.datasets import Example
from edgeqa_export.loading import load_checkpoint
from edgeqa_export.plan import Plan
from edgeqa_export.recipes import RECIPES
from edgeqa_export.vectors import read_vectors

_TUNED = 1000  # the commonest words of the questions


def first_checkpoint(plan: Plan, examples: list[Example]) -> Checkpoint:
    recipe = RECIPES[plan.recipe]
    name = plan.init or recipe.checkpoint
    if name is None:
        return _new_bilstm(plan, examples)
    if plan.vectors or plan.without:
        raise InputError("--vectors and --without are for --recipe drqa, and not with --init, which settles both")
    checkpoint = load_checkpoint(name, "reader" if recipe.spans else "ranker")
    if isinstance(checkpoint.network, BiLstm) != recipe.as_in_the_paper:
        raise InputError(f"{name} is not the kind of network that the recipe {plan.recipe} trains")
    return checkpoint if recipe.as_in_the_paper else checkpoint.fitted(recipe.spans, relevance=True, marks=True)


def _new_bilstm(plan: Plan, examples: list[Example]) -> Checkpoint:
    if plan.vectors is None:
        raise InputError("the recipe drqa needs --vectors, a file of word vectors in GloVe's format")
    off = {*plan.without, *["lemma"] * ("exact" in plan.without)}
    features = [name for name in ("exact", "lemma", "tf", "pos", "ner") if name not in off]
    if not features and {"vectors", "alignment"} <= off:
        raise InputError("with all of these off, the reader would see nothing of a paragraph")
    layout = WordLayout(features)
    if TAGGED.intersection(features):
        layout = WordLayout(features, plan.tagger, tagger_named(plan.tagger).labels())

    asked = Counter(word for example in examples for word in split_words(example.question))
    texts = {context.text for example in examples for context in example.contexts if context.spans}
    met = {word for text in texts for word in split_words(text)}.union(asked)
    vectors = read_vectors(Path(plan.vectors), met.union(map(str.lower, met)))
    commonest = (word if word in vectors else word.lower() for word, _ in asked.most_common())
    tuned = list(dict.fromkeys([UNKNOWN, *(word for word in commonest if word in vectors)]))[: 1 + _TUNED]
    vectors[UNKNOWN] = np.zeros_like(next(iter(vectors.values())))
    words = list(dict.fromkeys([*tuned, *vectors]))
    shape = BiLstmShape(
        vocabulary=len(words),
        embedding=len(vectors[UNKNOWN]),
        tuned=0 if "tuning" in off else len(tuned),
        features=layout.width,
        vectors="vectors" not in off,
        alignment="alignment" not in off,
    )
    network = BiLstm(shape)
    network.words.weight.copy_(torch.from_numpy(np.stack([vectors[word] for word in words])))
    return Checkpoint(network, Words(words, layout), [{"checkpoint": Path(plan.vectors).name}])
