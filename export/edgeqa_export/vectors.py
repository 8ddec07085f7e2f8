"""Word vectors in GloVe's text format: a word and its numbers on each line."""

from collections.abc import Container
from pathlib import Path

import numpy as np

from edgeqa.errors import InputError
from edgeqa_index.files import blaming, open_text

_ALWAYS_KEPT = 100_000  # files list the commonest words first; more cover rarer words, and make the model larger
_SIZE = 0.4  # the root mean square of GloVe's numbers; vectors from elsewhere are scaled to it


def read_vectors(path: Path, wanted: Container[str]) -> dict[str, np.ndarray]:
    """The file's first words, and any later one that is `wanted`."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    with blaming(path), open_text(path) as file:
        for number, line in enumerate(file, 1):
            if not width and len(line.split()) <= 2:  # word2vec's and fastText's header
                continue
            width = width or len(line.split()) - 1
            word = line.partition(" ")[0]
            if line.isspace() or word in vectors or (len(vectors) >= _ALWAYS_KEPT and word not in wanted):
                continue
            word, *numbers = line.rstrip().rsplit(" ", width)
            try:
                vector = np.array(numbers, np.float32).reshape(width)
            except ValueError:
                raise InputError(f"line {number} is not a word and {width} numbers, between spaces") from None
            if word.split() == [word]:  # no token has a space
                vectors[word] = vector
        if not vectors:
            raise InputError("it holds no word vectors")
    scale = _SIZE / np.sqrt(np.mean([np.mean(vector**2) for vector in vectors.values()]))
    return {word: vector * scale for word, vector in vectors.items()}
