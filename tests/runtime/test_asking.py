import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import edgeqa
import edgeqa_index
from edgeqa import Document
from edgeqa.presets import PRESETS
from edgeqa_index.demo import DEMO_FOLDER, DEMO_QUESTIONS
from making import filler, write_files


def texts(answers):
    assert all(answer.passage[answer.start : answer.end] == answer.text for answer in answers)
    return [answer.text for answer in answers]


@pytest.mark.parametrize("others", [{}, {"other.txt": "Trains to the coast leave on the hour."}])
def test_a_library_of_one_or_two_files_answers(library_of, others):
    library = library_of({"kettle.txt": "The kettle is descaled with citric acid."} | others)
    assert texts(library.ask("What is the kettle descaled with?")) == ["citric acid"]


def test_a_name_in_every_file_is_still_found(library_of):
    library = library_of(
        {
            "a.txt": "Marlow Bay is a fishing town.",
            "b.txt": "The ferry to Marlow Bay leaves at noon.",
            "c.txt": "It rained in Marlow Bay on Tuesday.",
        }
    )
    assert texts(library.ask("What is Marlow Bay?"))[0] in ("a fishing town", "fishing town")


@pytest.mark.parametrize(
    "question", ["Who is it?", "???", "", "zorblat quenx", "\ud800", "Who won the 1998 World Cup?"]
)
def test_nonsense_and_the_unknown_get_no_answer(demo, question):
    assert demo.ask(question) == []


def test_a_question_about_something_else_gets_no_answer(library_of):
    library = library_of({"a.txt": "The bakery was founded by Ida Brandt in 1962."})
    assert library.ask("Who founded the observatory?") == []
    assert "Ida Brandt" in texts(library.ask("Who founded the observatory?", 1, min_confidence=0))[0]
    assert texts(library.ask("Who founded the bakery?")) == ["Ida Brandt"]


@pytest.mark.parametrize("unrelated", [0, 1000])
def test_one_threshold_serves_a_small_and_a_large_library(index, unrelated):
    edgeqa_index.build([Document("mill", "", "The mill opened in 1871."), *filler(unrelated)], index)
    with edgeqa.open(index) as library:
        assert texts(library.ask("When did the mill open?")) == ["1871"]
        assert library.ask("When did the mill close?") == []


@pytest.mark.parametrize("cafe", ["café", "cafe\u0301"])
def test_offsets_survive_emoji_and_accents(library_of, reader, cafe):
    text = f"Menu 🍲:  the {cafe}'s soup is made by Oren Vale."
    assert texts(library_of({"menu.txt": text}).ask("Who makes the soup?")) == ["Oren Vale"]
    assert texts(reader.read("Who makes the soup?", f"The soup is made by Ren{cafe[3:]}."))[0] == f"Ren{cafe[3:]}"


def test_an_answer_comes_once_not_with_and_without_its_article(library_of):
    library = library_of({"a.txt": "The choir rehearses in the Old Granary."})
    answers = texts(library.ask("Where does the choir rehearse?", 5, min_confidence=0))
    assert sum("Granary" in answer for answer in answers) == 1


@pytest.mark.parametrize("before", range(930, 1120, 30))
def test_an_answer_across_the_edge_of_a_passage_is_found_once(library_of, before):
    padding = "and the rain fell on the fields " * 40
    library = library_of(
        {"a.txt": f"{padding[:before]} the lighthouse was built by Oren Vale Lindqvist in 1902 {padding}"}
    )
    answers = texts(library.ask("Who built the lighthouse?", 5, min_confidence=0))
    assert [answer for answer in answers if "Vale" in answer] == answers[:1] == ["Oren Vale Lindqvist"]


@pytest.mark.parametrize("sentences", [0, 50, 62, 3000])
def test_read_takes_a_text_of_any_length(reader, sentences):
    text = "Rain fell on the fields. " * sentences + "The mill opened in 1871. " + "Snow came later. " * sentences
    (answer,) = reader.read("When did the mill open?", text)
    assert answer.text == text[answer.passage_offset + answer.start : answer.passage_offset + answer.end] == "1871"


def test_an_empty_text_holds_no_answer(reader):
    assert reader.read("Who?", "", min_confidence=0) == reader.read("Who?", " \n ", min_confidence=0) == []


def test_a_long_preamble_is_refused_with_the_limit(demo):
    with pytest.raises(edgeqa.InputError, match="limit is 128"):
        demo.ask("As I was saying earlier today, " * 200 + "who discovered penicillin?")


def test_an_english_reader_says_that_it_cannot_read_japanese(library_of):
    library = library_of({"a.txt": "町の図書館は1987年に川のそばに建てられました。"})
    assert library.search("図書館")
    with pytest.raises(edgeqa.InputError, match="English only"):
        library.ask("図書館はいつ建てられましたか？")


@pytest.mark.parametrize("by_title", [False, True])
def test_each_machine_gets_its_own_value_and_an_unknown_one_gets_none(library_of, by_title):
    body = "Tighten the head bolts to a torque of {} N·m."
    files = {"HX-200.txt": body.format(45), "HX-210.txt": body.format(60)}
    if by_title:
        files = {f"{n}.md": f"# {name[:-4]} manual\n\n{text}" for n, (name, text) in enumerate(files.items())}
    library = library_of(files)
    assert texts(library.ask("What is the head bolt torque of the HX-200?")) == ["45 N·m"]
    assert texts(library.ask("What is the head bolt torque of the HX-210?")) == ["60 N·m"]
    assert library.ask("What is the head bolt torque of the HX-220?") == []
    assert "45" in library.search("hx200")[0].passage


@pytest.mark.parametrize("name", ["crates.txt", "crates.jsonl"])
def test_any_crate_gets_its_own_shed(library_of, name):
    facts = [f"Crate {n} was stored in shed {n * 7 % 61}." for n in range(2000)]
    lines = facts if name == "crates.txt" else [json.dumps({"text": fact}) for fact in facts]
    library = library_of({name: "\n".join(lines)})
    for n in (3, 7, 52, 417, 1999):
        assert texts(library.ask(f"Where was crate {n} stored?", 1)) == [f"shed {n * 7 % 61}"]


def test_two_documents_that_disagree_are_both_shown_with_their_dates(library_of):
    library = library_of({"old.txt": "The office opens at 8 am.", "new.txt": "The office opens at 9 am."})
    answers = library.ask("When does the office open?")
    assert sorted(texts(answers)) == ["8 am", "9 am"]
    assert all(len(answer.date) == 10 for answer in answers)


def test_asking_for_more_than_there_is_gives_what_there_is(library_of):
    library = library_of({"a.txt": "The mill opened in 1871.", "b.txt": "The mill is red."})
    assert len(library.search("mill", 10)) == 2
    assert texts(library.ask("When did the mill open?", 10))[0] == "1871"


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_answers_questions_as_people_type_them(demo, preset):
    for question in ("Who discovered penicillin?", "who discovered penicillin", "WHO DISCOVERED PENICILLIN"):
        assert texts(demo.ask(question, preset=preset))[0] == "Alexander Fleming"


def test_an_answer_depends_on_neither_its_batch_nor_the_threads(demo, demo_index):
    alone = [demo.ask(question, min_confidence=0) for question in DEMO_QUESTIONS]
    assert demo.ask_many(DEMO_QUESTIONS[::-1], min_confidence=0) == alone[::-1]
    with edgeqa.open(demo_index, threads=1) as single, ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda q: single.ask(q, min_confidence=0), DEMO_QUESTIONS * 3)) == alone * 3


def test_candidates_and_within_restrict_the_answers(demo):
    listed = ["ernst chain", "Marie Curie"]
    assert texts(demo.ask("Who purified penicillin?", min_confidence=0, candidates=listed)) == ["Ernst Chain"]
    assert demo.ask("Who discovered penicillin?", within=DEMO_FOLDER / "Sourdough.md") == []


def test_closing_ends_the_threads_and_further_use(folder, index):
    edgeqa_index.build([write_files(folder, {"a.txt": "The mill opened in 1871."})], index)
    before = set(threading.enumerate())
    with edgeqa.open(index, threads=2) as library:
        library.ask_many(["When did the mill open?"] * 3)
        assert 0 < len(set(threading.enumerate()) - before) <= 2
    assert set(threading.enumerate()) <= before
    library.close()
    with pytest.raises(edgeqa.IndexFileError, match="closed"):
        library.ask("When?")


@pytest.mark.parametrize("wrong", [{"top_k": 0}, {"preset": "best"}, {"min_confidence": 50}])
def test_a_wrong_setting_is_named(demo, wrong):
    with pytest.raises(edgeqa.InputError, match=next(iter(wrong))):
        demo.ask("Who discovered penicillin?", **wrong)
