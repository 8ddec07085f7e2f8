import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgeqa import InputError
from edgeqa_export.datasets import Context, Example, load_examples
from making import json_lines

QUESTION, TEXT = "When did the café open?", "The café, by the river, opened in 1871."
ROW = f'{QUESTION},"{TEXT}",1871'
SQUAD = {"data": [{"paragraphs": [{"context": TEXT, "qas": [{"question": QUESTION, "answers": [{"text": "1871"}]}]}]}]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(SQUAD).encode()),
        ("a.jsonl", json_lines({"question": QUESTION, "context": TEXT, "answer": 1871}).encode()),
        ("a.jsonl", json_lines({"question": QUESTION, "context": TEXT, "answers": {"text": ["1871"]}}).encode()),
        ("a.csv", f"question,context,answer\n{ROW}".encode()),
        ("a.CSV", f"Our questions\r\n\r\nQuestion,Passage,ANSWER,Answer 2\r\n{ROW},\r\n,,,\r\n".encode("utf-16")),
        ("a.csv", f"Question;Context;Answers\n{QUESTION};{TEXT};1871\n".encode("cp1252")),
        ("a.tsv", f"question\tcontext\tanswer\n{QUESTION}\t{TEXT}\t1871\n".encode("utf-8-sig")),
    ],
)
def test_every_layout_gives_the_same_example(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert load_examples(tmp_path / name) == [Example(QUESTION, ["1871"], [Context("", TEXT, [(34, 38)])], TEXT)]


def test_a_missing_column_is_named_and_answers_may_be_left_out_only_on_request(tmp_path):
    (path := tmp_path / "a.csv").write_text("question,topic\nWho?,mills\n")
    assert load_examples(path, unanswered=True) == [Example("Who?", [])]
    with pytest.raises(InputError, match="row 2 has no answer; it has question, topic"):
        load_examples(path)


@given(st.lists(st.tuples(*[st.text('ab ,;"\n', max_size=8).map("x{}x".format)] * 2), min_size=1, max_size=5))
def test_a_table_gives_back_its_pairs(tmp_path_factory, pairs):
    csv.writer(output := io.StringIO()).writerows([("question", "answer"), *pairs])
    (path := tmp_path_factory.mktemp("pairs") / "a.csv").write_text(output.getvalue(), newline="")
    assert [(example.question, *example.answers) for example in load_examples(path)] == pairs
