"""Question files: SQuAD's JSON, question-answer lines, and the lines that `edgeqa distant` writes."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from edgeqa.errors import InputError
from edgeqa_index.files import blaming, json_lines, open_text, plain_suffix


@dataclass(frozen=True)
class Context:
    """A passage for a question, with the character ranges that answer it, if any."""

    title: str
    text: str
    spans: list[tuple[int, int]] = field(default_factory=list)
    taught: list[tuple[int, int, float]] = field(default_factory=list)  # a teacher's spans, each with its logit


@dataclass(frozen=True)
class Example:
    question: str
    answers: list[str]  # empty where the question has no answer
    contexts: list[Context] = field(default_factory=list)
    article: str = ""  # set where the question was written for its first context
    regex: bool = False  # whether the answers are regular expressions

    @property
    def held_out(self) -> bool:
        """One fixed slice, never trained on: 1 article in 32, or 1 in 8 of questions without an article."""
        if self.article:
            return zlib.crc32(self.article.encode()) % 32 == 0
        return zlib.crc32(self.question.encode()) % 8 == 0


def load_examples(path: Path, limit: int | None = None, regex: bool = False, held_out: bool = False) -> list[Example]:
    """At most `limit`, evenly spaced. CuratedTREC's files are known by name to hold regular expressions."""
    regex = regex or "curatedtrec" in path.name.lower()
    with blaming(path), open_text(path) as file:
        examples = list(_squad(file) if plain_suffix(path) == ".json" else _lines(file, regex))
    if held_out:
        examples = [example for example in examples if example.held_out]
    if not examples:
        raise InputError(f"{path} holds no {'held-out ' * held_out}questions")
    count = min(limit or len(examples), len(examples))
    return [examples[i * len(examples) // count] for i in range(count)]


def load_with_passages(path: Path, limit: int | None = None) -> list[Example]:
    usable = [example for example in load_examples(path, limit) if example.contexts]
    if not usable:
        raise InputError(f"{path} has questions but no passages: run `edgeqa distant` on it first")
    return usable


def write_examples(examples: Iterable[Example], path: Path) -> int:
    """The file appears only when it is whole. Returns how many were written."""
    draft, count = path.with_name(f"{path.name}.draft"), 0
    with draft.open("w", encoding="utf-8") as file:
        for example in examples:
            file.write(json.dumps(asdict(example), ensure_ascii=False) + "\n")
            count += 1
    draft.replace(path)
    return count


def _squad(file: IO[str]) -> Iterator[Example]:
    try:
        for article in json.load(file)["data"]:
            title = article.get("title", "").replace("_", " ")
            for paragraph in article["paragraphs"]:
                for entry in paragraph["qas"]:
                    yield _squad_example(title, paragraph["context"], entry)
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"it is not in SQuAD's layout ({type(error).__name__}: {error}); "
            "a file with one question a line must be named .jsonl"
        ) from error


def _squad_example(title: str, text: str, entry: dict[str, Any]) -> Example:
    answers = entry["answers"]
    spans = [(answer["answer_start"], answer["answer_start"] + len(answer["text"])) for answer in answers]
    context = Context(title, text, spans[:1])
    return Example(entry["question"].strip(), [a["text"] for a in answers], [context], title or text)


def _lines(file: IO[str], regex: bool) -> Iterator[Example]:
    for number, record in json_lines(file):
        try:
            answers = record["answers"] if "answers" in record else record["answer"]
            yield Example(
                record["question"].strip(),
                [str(answer) for answer in (answers if isinstance(answers, list) else [answers])],
                [_context(fields) for fields in record.get("contexts", [])],
                record.get("article", ""),
                record.get("regex", regex),
            )
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise InputError(
                f'line {number} is not like {{"question": ..., "answer": [...]}} ({type(error).__name__}: {error})'
            ) from error


def _context(fields: dict[str, Any]) -> Context:
    taught = [(start, end, logit) for start, end, logit in fields.get("taught", [])]
    return Context(fields["title"], fields["text"], [(start, end) for start, end in fields["spans"]], taught)
