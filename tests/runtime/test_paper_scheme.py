import random
import re
from itertools import pairwise

import mmh3
import numpy as np
import pytest
from scipy import sparse

import edgeqa
import edgeqa_index
from edgeqa import Document, Section, paragraphs
from edgeqa.presets import PRESETS
from edgeqa.stop_words import stop_words
from edgeqa_index import pipeline
from making import WORDS, filler, prose


def hashed_counts(texts):
    """(texts, 2^24), as the paper describes it."""
    rows, columns = [], []
    for row, text in enumerate(texts):
        tokens = re.findall(r"\w+|\S", text.lower())
        for gram in [*((token,) for token in tokens), *pairwise(tokens)]:
            if all(token.isalnum() and token not in stop_words("english") for token in gram):
                rows.append(row)
                columns.append(mmh3.hash(" ".join(gram), signed=False) % 2**24)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(texts), 2**24))


def reference_scores(documents, questions):
    articles, asked = hashed_counts([f"{d.title}.\n{d.text}" for d in documents]), hashed_counts(questions)
    used = np.unique(asked.indices)
    articles, asked = articles[:, used].toarray(), asked[:, used].toarray()
    holding = (articles > 0).sum(axis=0)
    idf = np.maximum(0, np.log((len(documents) - holding + 0.5) / (holding + 0.5)))
    scores = (np.log1p(asked) * idf) @ (np.log1p(articles) * idf).T
    return [{d.id: score for d, score in zip(documents, row, strict=True) if score} for row in scores]


def test_scores_equal_a_plain_sparse_implementation_through_updates(index, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 3000)
    monkeypatch.setattr(pipeline, "SEGMENT_PASSAGES", 100)
    rng = random.Random(0)
    documents = [*filler(300, sentences=60), Document("long", "Mill", f"The old mill, {WORDS[900]} mill wheel. " * 700)]
    questions = [prose(rng, 1) for _ in range(40)] + [f"Who of the old mill {WORDS[900]}, mill wheel mill?"]
    edgeqa_index.build(documents[:200], index, scheme="paper")
    edgeqa_index.build(documents[200:], index)
    edgeqa_index.remove(index, [document.id for document in documents[:10]])
    with edgeqa.open(index) as library:
        assert (library.info().scheme, library.info().segments > 2) == ("paper", True)
        for question, expected in zip(questions, reference_scores(documents[10:], questions), strict=True):
            assert {hit.document_id: hit.score for hit in library.search(question, 1000)} == pytest.approx(expected)
        assert [hit.document_id for hit in library.search(questions[0] + " wheel", within="long")] == ["long"]


def test_an_article_that_spans_segments_is_one_article(index, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 100)
    monkeypatch.setattr(pipeline, "SEGMENT_PASSAGES", 4)
    pages = [Section("The mill wheel turns. " * 9, f"page {n}") for n in range(12)]
    others = filler(9, sentences=1)
    edgeqa_index.build([Document("mill", "Mill", pages), *others], index, scheme="paper")
    whole = Document("mill", "Mill", "".join(page.text for page in pages))
    with edgeqa.open(index) as library:
        (hit,) = library.search("mill wheel")
    assert (hit.location, {"mill": hit.score}) == (
        "page 0",
        pytest.approx(*reference_scores([whole, *others], ["mill wheel"])),
    )


def test_asking_reads_every_paragraph_of_the_top_five_articles(cli, index, monkeypatch):
    rng = random.Random(0)
    lines = [prose(rng, 1) for _ in range(40)]
    lines[33] = "It was built by Oren Vale."
    mills = [Document(f"mill {n}", "Mill", "A mill.\nIt is red.") for n in range(6)]
    documents = [Document("Tarn mill", "Tarn mill", "\n".join(lines)), *mills, *filler(30)]
    edgeqa_index.build(documents, index)
    edgeqa_index.build([], index, scheme="paper")
    assert "paper" in cli("info", index).output
    with edgeqa.open(index) as library:
        offered, _ = library.retrieve("Who built the Tarn mill?", PRESETS["fast"])
        assert [hit.passage for hit in offered] == lines + ["A mill.", "It is red."] * 4
        answer = library.ask("Who built the Tarn mill?", preset="fast")[0]
        assert documents[0].text[answer.passage_offset + answer.start :].startswith(answer.text)
        assert answer.text == "Oren Vale"
        monkeypatch.setattr(paragraphs, "MAX_ARTICLE_CHARACTERS", 10)
        edgeqa_index.build([Document("Tarn mill", "Tarn mill", prose(rng, 400))], index)
        with pytest.raises(edgeqa.InputError, match="--scheme passages"):
            library.ask("Who built the Tarn mill?")
