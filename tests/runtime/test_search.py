import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

import edgeqa
import edgeqa_index
from edgeqa import Document, Section
from edgeqa.index.analyser import Analyser
from edgeqa.passages import passage_spans
from edgeqa_index import pipeline
from making import WORDS, filler, found, prose, stored


def terms(text):
    words = Analyser("english").words(text)
    return Counter([word for word in words if word] + [pair for pair in pairwise(words) if all(pair)])


def reference_scores(documents, query):
    """The manual's formula, in plain scipy."""
    passages = [(d, n, span) for d in documents for n, span in enumerate(passage_spans(d.text))]
    wanted = list(terms(query))
    counts = sparse.lil_array((len(passages), len(wanted)))
    for row, (document, _, (start, end)) in enumerate(passages):
        body, title = terms(document.text[start:end]), terms(document.title)
        counts[row] = [min(body[term], 7) + 3 * (term in title) for term in wanted]
    counts = counts.tocoo()
    lengths = np.array([end - start for _, _, (start, end) in passages])
    relative = (lengths // 8 + 0.5) * 8 / lengths.mean()
    idf = np.log(1 + len(passages) / np.maximum(1, np.bincount(counts.col, minlength=len(wanted))))
    counts.data = counts.data / (counts.data + 0.6 * (0.75 + 0.25 * relative[counts.row]))
    scores = counts @ (idf * [0.25 if isinstance(term, tuple) else 1 for term in wanted])
    scores *= relative**0.065 * [1 + 0.17 / (1 + n) for _, n, _ in passages]
    return {(d.id, span[0]): score for (d, _, span), score in zip(passages, scores, strict=True) if score}


@pytest.mark.parametrize("segment_passages", [1 << 20, 300])
def test_scores_equal_a_plain_scipy_reference(index, monkeypatch, segment_passages):
    monkeypatch.setattr(pipeline, "SEGMENT_PASSAGES", segment_passages)
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 30_000)
    monkeypatch.setattr("edgeqa.index.search._DEPTH", 8)
    monkeypatch.setattr("edgeqa.index.search._WORTH_CACHING", 50)
    monkeypatch.setattr("edgeqa.index.search._CACHED_POSTINGS", 900)
    documents, rng = filler(350, sentences=25), random.Random(1)
    edgeqa_index.build(documents, index, prune="none")
    with edgeqa.open(index) as library:
        assert (library.info().segments > 1) == (segment_passages == 300)
        for query in [prose(rng, 1) for _ in range(4)]:
            expected = reference_scores(documents, query)
            for top_k in (5, 5000):
                hits = library.search(query, top_k)
                assert [hit.score for hit in hits] == pytest.approx(sorted(expected.values())[::-1][:top_k], rel=1e-5)
                assert [hit.score for hit in hits] == pytest.approx(
                    [expected[h.document_id, h.passage_offset] for h in hits], rel=1e-5
                )


def test_a_hit_lies_at_its_offset_in_the_stored_document(index):
    text = "\n  " + prose(random.Random(0), 80) + " " + " ".join(WORDS[:900]) + " 🍲 end\n"
    edgeqa_index.build(
        [Document("a", "A", text), Document("b", "B", [Section("One.", "page 1"), Section(text, "page 2")])], index
    )
    with edgeqa.open(index) as library:
        assert library.document("a") == Document("a", "A", text)
        assert library.document("b").text == f"One.\n\n{text}"
        hits = library.search(f"{WORDS[0]} {WORDS[500]} end", 100)
        assert {hit.location for hit in hits} == {"", "page 2"}
        for hit in hits:
            assert library.document(hit.document_id).text[hit.passage_offset :].startswith(hit.passage)


@pytest.mark.parametrize("prune", ["none", "default", "small", "tiny"])
def test_no_level_of_pruning_loses_a_rare_word_or_a_numbered_thing(index, prune):
    crates = [Document(str(n), "", f"Crate {n} was stored in shed {n % 60}.") for n in range(3000)]
    edgeqa_index.build([*crates, Document("rare", "", "An axolotl.")], index, prune=prune)
    assert found(index, "axolotl") == ["rare"]
    with edgeqa.open(index) as library:
        assert library.search("Where was crate 52 stored?")[0].document_id == "52"


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("english", "町の図書館は1987年に川のそばに建てられました。", "図書館"),
        ("chinese", "这座图书馆建于1987年。", "图书馆在哪里"),
        ("thai", "ห้องสมุดสร้างขึ้นริมแม่น้ำ", "แม่น้ำ"),
        ("korean", "도서관은 강가에 있다", "도서관"),
        ("german", "Die Häuser stehen am Fluss.", "haus"),
        ("spanish", "Las bibliotecas abrieron.", "¿Dónde está la biblioteca?"),
        ("russian", "Библиотеки открыты.", "БИБЛИОТЕКА"),
        ("hindi", "पुस्तकालय नदी के पास है।", "पुस्तकालय"),
    ],
)
def test_any_script_is_searchable(index, language, text, words):
    edgeqa_index.build([Document("it", "", text), Document("other", "", "Something else.")], index, language=language)
    assert found(index, words) == ["it"]
    assert stored(index, "it") == text


def test_a_word_in_every_passage_still_finds_them(library_of):
    library = library_of({"a.txt": "The mill is old.", "b.txt": "The mill is red."})
    assert len(library.search("mill", 10)) == 2


def test_within_names_a_document_a_folder_a_source_or_a_path(library_of, folder):
    library = library_of({"work/a.txt": "A mill.", "work/deep/b.txt": "A mill.", "workshop/c.txt": "A mill."})

    def inside(within):
        return sorted(hit.document_id.rpartition("/")[2] for hit in library.search("mill", within=within))

    assert inside("notes/work") == inside(folder / "work") == ["a.txt", "b.txt"]
    assert inside(["notes/work/a.txt", "notes/workshop/"]) == ["a.txt", "c.txt"]
    assert inside("notes") == inside(None) == ["a.txt", "b.txt", "c.txt"]
    assert inside([]) == []
    with pytest.raises(edgeqa.InputError, match="named 'nowhere'"):
        inside("nowhere")
