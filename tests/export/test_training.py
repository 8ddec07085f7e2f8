import json
import random
import re
from dataclasses import replace

import pytest
import torch
import transformers

import edgeqa
from edgeqa.model.manifest import SHIPPED_MODEL
from edgeqa_export import training
from edgeqa_export.checkpoint import load_run
from edgeqa_export.datasets import Context, Example, load_examples, write_examples
from edgeqa_export.everyday import everyday_example
from edgeqa_export.groups import Grouper
from edgeqa_export.loading import load_checkpoint
from edgeqa_export.negatives import add_negatives
from edgeqa_export.plan import Plan
from edgeqa_export.recipes import RECIPES
from making import json_lines, write_files


@pytest.fixture(scope="module")
def start(pretrained):
    return str(pretrained("bert", transformers.AutoModel, spread=0.05))


def test_a_reader_and_a_ranker_learn_and_export_together(cli, start, squad_file, tmp_path):
    common = ["--data", squad_file, "--init", start, "--learning-rate", 0.004, "--device", "cpu"]
    cli("train", "--recipe", "minilm", *common, "-o", tmp_path / "reader", "--epochs", 40)
    cli("train", "--recipe", "ranker", *common, "-o", tmp_path / "ranker", "--epochs", 9999, "--max-minutes", 0.01)
    cli("export", tmp_path / "reader", "--ranker", tmp_path / "ranker", "-o", tmp_path / "model")
    assert json.loads(cli("eval", squad_file, "--model", tmp_path / "model", "--json").output)["exact_match"] > 90
    assert "`mills.json`" in (tmp_path / "model" / "MODEL_CARD.md").read_text()


def test_a_resumed_run_ends_where_an_unbroken_one_does(start, squad_file, tmp_path, monkeypatch):
    plan = Plan("minilm", [str(squad_file)], start, epochs=3, seed=5)
    training.train(plan, tmp_path / "whole", "cpu")
    save_run = training.save_run

    def interrupting(folder, checkpoint, optimiser):
        save_run(folder, checkpoint, optimiser)
        if checkpoint.lineage[-1]["steps"] == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(training, "save_run", interrupting)
    with pytest.raises(KeyboardInterrupt):
        training.train(plan, tmp_path / "broken", "cpu")
    with pytest.raises(edgeqa.InputError, match="different seed"):
        training.train(Plan("minilm", plan.data, start, epochs=3), tmp_path / "broken", "cpu")
    training.train(plan, tmp_path / "broken", "cpu")
    whole, broken = (load_run(tmp_path / name)[0].network.state_dict() for name in ("whole", "broken"))
    assert all(torch.equal(whole[name], broken[name]) for name in whole)


def test_labels_mark_the_answer_through_every_crop_and_near_miss(squad_file):
    featuriser, rng = load_checkpoint("shipped", "reader").featuriser, random.Random(0)
    examples = add_negatives(load_examples(squad_file), featuriser)
    grouper, unanswerable, negatives = Grouper(examples, featuriser, replace(RECIPES["minilm"], everyday=0)), 0, 0
    for example in examples * 10:
        own, *changed = grouper.groups(example, rng)
        assert own.spans[0]
        negatives += len(own.windows) - 1
        unanswerable += sum(not group.spans[0] for group in changed)
        for group in (own, *changed):
            for window, spans in zip(group.windows, group.spans, strict=True):
                assert all(
                    featuriser.tokenizer.decode(window.inputs["ids"][a : b + 1]) == example.answers[0] for a, b in spans
                )
    assert negatives > 100
    assert unanswerable > 20


def test_the_held_out_slice_takes_whole_articles_and_is_not_trained_on(tmp_path):
    context = Context("", "Text.", [(0, 4)])
    examples = [Example(f"Question {n}?", ["Text"], [context], f"article {n // 10}") for n in range(2000)]
    held = {example.article for example in examples if example.held_out}
    assert 0 < len(held) < 20
    write_files(tmp_path, {"a.jsonl": json_lines(*(vars(e) | {"contexts": [vars(context)]} for e in examples))})
    used = training._training_examples(Plan("minilm", [str(tmp_path / "a.jsonl")]))
    assert {example.article for example in used} == {example.article for example in examples} - held


def test_distant_supervision_finds_passages_with_and_without_the_answer(cli, demo_index, tmp_path):
    pairs = [
        {"question": "Who shared the Nobel Prize with Fleming?", "answer": ["florey"]},
        {"question": "Who?", "answer": "x"},
    ]
    write_files(tmp_path, {"pairs.jsonl": json_lines(*pairs)})
    untrained = cli("train", "--recipe", "minilm", "--data", tmp_path / "pairs.jsonl", "-o", tmp_path / "run", status=1)
    assert "edgeqa distant" in untrained.stderr
    assert "1 of 2" in cli("distant", demo_index, tmp_path / "pairs.jsonl", "-o", tmp_path / "found.jsonl").output
    ((positive, *negatives),) = [example.contexts for example in load_examples(tmp_path / "found.jsonl")]
    assert {positive.text[start:end] for start, end in positive.spans} == {"Florey"}
    assert negatives
    assert not any(context.spans or "Florey" in context.text for context in negatives)


def test_a_student_follows_its_teacher_where_the_label_is_wrong(cli, start, squad_file, tmp_path):
    examples = load_examples(squad_file)
    mislabelled = [replace(e, contexts=[replace(e.contexts[0], spans=[(0, 3)])]) for e in examples]
    write_examples(mislabelled, tmp_path / "wrong.jsonl")
    cli("teach", SHIPPED_MODEL, tmp_path / "wrong.jsonl", "-o", tmp_path / "taught.jsonl")
    for example in load_examples(tmp_path / "taught.jsonl"):
        first, last, _ = example.contexts[0].taught[0]
        assert example.contexts[0].text[first:last] == example.answers[0]
    training.train(Plan("minilm", [str(tmp_path / "taught.jsonl")], start, 40, learning_rate=0.004), tmp_path / "run")
    cli("export", tmp_path / "run", "-o", tmp_path / "model")
    assert json.loads(cli("eval", squad_file, "--model", tmp_path / "model", "--json").output)["exact_match"] > 50


def test_made_up_examples_are_whole_text_and_some_have_no_answer():
    rng = random.Random(0)
    examples = [everyday_example(rng) for _ in range(2000)]
    for example in examples:
        (context,) = example.contexts
        assert not re.search(r"[\[\]<>|#\ufdd0\ufdd1]|\$[SV]", f"{example.question} {context.title} {context.text}")
        assert all(answer and answer == answer.strip() for answer in example.answers)
    assert 500 < sum(not example.answers for example in examples) < 800
