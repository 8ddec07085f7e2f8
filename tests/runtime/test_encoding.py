"""Properties of all that is encoded, cut or parsed."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgeqa.evidence import answer_key
from edgeqa.index import frames, postings, text
from edgeqa.index.analyser import HASH_BITS, Analyser, bigram_hash
from edgeqa.model.manifest import SHIPPED_MODEL, ModelManifest
from edgeqa.model.words import split_words
from edgeqa.passages import LONGEST, passage_spans
from edgeqa.sentences import sentence_spans
from edgeqa_index.inversion import Inverter
from edgeqa_index.pruning import LEVELS

PIECES = [
    *"ab1 .,-\n_é’–図書ไทย🍲\u0301\x00ß²",
    "The ",
    "HX-200",
    "v2.10",
    "1,000",
    "U.S.",
    "running",
    "extraordinarily",
]
awkward = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=30)
long_texts = st.lists(st.tuples(awkward, st.integers(1, 60)), max_size=12).map(
    lambda runs: "".join(t * n for t, n in runs)
)
english = Analyser("english")
featuriser = ModelManifest.load(SHIPPED_MODEL).open_featuriser(SHIPPED_MODEL)


@given(
    st.dictionaries(st.integers(0, 2**HASH_BITS - 1), st.sampled_from([1, 2, 255, 256, 900]), max_size=12),
    st.integers(0, 99),
)
def test_posting_lists_decode_to_what_was_encoded(lengths, seed):
    rng = np.random.default_rng(seed)
    lists = {
        t: (np.sort(rng.choice(postings.MAX_PASSAGES, n, replace=False)), rng.integers(1, 16, n))
        for t, n in lengths.items()
    }
    keys = [
        t << postings.TERM_SHIFT | int(p) << postings.CODE_BITS | int(c)
        for t, pair in lists.items()
        for p, c in zip(*pair, strict=True)
    ]
    encoded = postings.Lists(np.array(sorted(keys), np.uint64))
    frequent, buckets = dict(encoded.frequent(10**6)), dict(encoded.buckets(8))
    for term, expected in lists.items():
        if term in frequent:
            planes = postings.frequent_planes(frames.unpack(frequent[term]))
        else:
            bucket = frames.unpack(buckets[term >> 32])
            planes = postings.rare_planes(bucket, term)
            assert term ^ 1 in lists or postings.rare_planes(bucket, term ^ 1) is None
        assert np.array_equal(postings.decode(planes), expected)


@given(st.binary(min_size=1, max_size=200), st.data())
def test_a_flipped_bit_never_gives_other_bytes(value, data):
    frame = bytearray(frames.pack(value))
    frame[data.draw(st.integers(0, len(frame) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    try:
        assert frames.unpack(bytes(frame)) == value
    except frames.DamageError as error:
        assert "checksum" in str(error) or "header" in str(error)


@given(st.lists(awkward, min_size=5, max_size=5), st.lists(awkward, min_size=1, max_size=5))
def test_a_text_block_gives_back_its_passages_and_their_offsets(labels, passages):
    place = text.Place(*labels, 7)
    block = text.encode_block([text.encode_place(place, 7) + passages[0].encode(), *map(str.encode, passages[1:])])
    expected = [(place._replace(offset=7 + len("".join(passages[:n]))), passage) for n, passage in enumerate(passages)]
    assert list(text.passages_in(block)) == expected


@given(st.lists(st.tuples(awkward, awkward), min_size=1, max_size=4))
def test_the_array_analyser_of_a_build_equals_the_plain_one_of_a_query(passages):
    def terms(field):
        words = english.hashes(field)
        return Counter([w for w in words if w] + [bigram_hash(a, b) for a, b in pairwise(words) if a and b])

    expected = []
    for number, (heading, body) in enumerate(passages):
        above, within = terms(heading), terms(body)
        expected += [t << 24 | number << 4 | min(within[t], 7) | 8 * (t in above) for t in above | within]
    keys = Inverter("english", LEVELS["none"]).invert([field.encode() for passage in passages for field in passage])
    assert keys.tolist() == sorted(expected)


@given(long_texts)
def test_passages_are_bounded_and_cover_the_text(whole):
    reached = 0
    for start, end in passage_spans(whole):
        assert start <= reached < end <= start + LONGEST
        reached = end
    assert reached == len(whole)


@given(long_texts)
def test_sentences_tile_the_text(whole):
    assert "".join(whole[start:end] for start, end in sentence_spans(whole)) == whole


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_tokeniser_agrees_on_any_ascii(text):
    for varied in (text, f"[SEP]{text}", text * 40):
        assert featuriser.ids(varied) == featuriser.tokens(varied).ids
    offsets = featuriser.windows([5], "", text)[0].offsets
    assert [offsets[at] for at in range(len(offsets))] == featuriser.tokens(text).offsets[: len(offsets)]


@given(long_texts)
def test_windows_hold_every_token_and_the_quick_tokeniser_agrees(whole):
    ids = featuriser.ids(whole)
    assert ids == featuriser.tokens(whole).ids
    windows = featuriser.windows([5, 6], "A title", whole)
    assert featuriser.opening([5, 6], "A title", whole).inputs == windows[0].inputs
    seen = set()
    for window in windows:
        assert len(window.inputs["types"]) == len(window.inputs["ids"]) <= featuriser.layout.max_tokens
        assert [window.offsets[at] for at in range(len(window.offsets))] == list(window.offsets)
        seen.update(zip(window.offsets, window.inputs["ids"][window.text_start : window.text_end], strict=True))
    assert seen == set(zip(featuriser.tokens(whole).offsets, ids, strict=True))


@given(awkward)
def test_the_papers_tokens_hold_all_but_white_space(whole):
    assert "".join(split_words(whole)) == "".join(whole.split())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "cafe"),
        ("cafe\u0301", "CAFÉ"),
        ("HX-200", "hx200"),
        ("1,000", "1000"),
        ("U.S.", "US"),
        ("Straße", "strasse"),
        ("ＡＢＣ", "abc"),
        ("running", "runs"),
    ],
)
def test_these_are_the_same_words(one, other):
    assert english.words(one) == english.words(other)


@pytest.mark.parametrize(("one", "other"), [("v2.10", "v2.1"), ("HX-200", "HX-210"), ("1.5", "15"), ("काम", "कम")])
def test_these_are_different_words(one, other):
    assert english.words(one) != english.words(other)


def test_hashes_are_the_ones_that_released_indexes_hold():
    words = english.hashes("the Mills 1871")
    assert [*words, bigram_hash(*words[1:])] == [0, 168270898214, 306606925911, 673196290837]


def test_answers_merge_across_case_and_articles_but_not_across_signs_and_points():
    assert answer_key("The Old Granary.") == answer_key("old granary")
    assert answer_key("1,200") == answer_key("1200")
    assert len({answer_key(answer) for answer in ("1.5", "15", "-40", "40", "$40", "C", "C++")}) == 7
