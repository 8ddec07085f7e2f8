"""Question files: SQuAD's JSON, question-answer lines or tables, and the lines that `edgeqa distant` writes."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from edgeqa.errors import InputError
from edgeqa_index.files import blaming, json_lines, open_text, plain_suffix
from edgeqa_index.formats.delimited import read_table

_ANSWER_COLUMN = re.compile(r"answers?[ _]?(text|\d*)")
_PASSAGE_FIELDS = ("context", "passage", "paragraph", "text")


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


def load_examples(
    path: Path, limit: int | None = None, regex: bool = False, held_out: bool = False, unanswered: bool = False
) -> list[Example]:
    """At most `limit`, evenly spaced. With `unanswered`, the file need not give answers.

    CuratedTREC's files are known by name to hold regular expressions.
    """
    regex, suffix = regex or "curatedtrec" in path.name.lower(), plain_suffix(path)
    with blaming(path), open_text(path, by_line=suffix != ".json") as file:
        if suffix == ".json":
            examples = list(_squad(file))
        else:
            records = _rows(file, suffix) if suffix in (".csv", ".tsv") else _lines(file)
            examples = [_example(where, record, regex, unanswered) for where, record in records]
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
    given = entry.get("answers", [])
    answers = [answer["text"] for answer in given]
    context = _own_context(title, text, answers, given[0].get("answer_start") if given else None)
    return Example(entry["question"].strip(), answers, [context], title or text)


def _own_context(title: str, text: str, answers: list[str], start: int | None = None) -> Context:
    """With the first answer marked, where it is said to start or else where it first occurs."""
    if answers and start is None:
        start = text.find(answers[0])
    return Context(title, text, [(start, start + len(answers[0]))] if start is not None and start >= 0 else [])


def _lines(file: IO[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((f"line {number}", record) for number, record in json_lines(file))


def _rows(file: IO[str], suffix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each further answer has a column of its own. A question whose answer cells are empty has no answer."""
    for where, row in read_table(file, suffix)[0]:
        cells = [cell.strip() for name, cell in row.items() if _ANSWER_COLUMN.fullmatch(name.lower())]
        yield where, row | ({"answers": list(filter(None, cells))} if cells else {})


def _example(where: str, record: dict[str, Any], regex: bool, unanswered: bool) -> Example:
    record = {name.lower(): value for name, value in record.items()}
    answered = "answer" in record or "answers" in record
    for field_name, present in (("question", "question" in record), ("answer", answered or unanswered)):
        if not present:
            raise InputError(f"{where} has no {field_name}; it has {', '.join(record) or 'nothing'}")
    try:
        given = record.get("answers", record.get("answer"))
        given = given["text"] if isinstance(given, dict) else given  # as Hugging Face's data sets have it
        answers = [str(answer) for answer in (given if isinstance(given, list) else [given]) if answer is not None]
        contexts, article = list(map(_context, record.get("contexts", []))), record.get("article", "")
        if text := next((record[name] for name in _PASSAGE_FIELDS if name in record), "").strip():
            title = record.get("title", "")
            contexts, article = [_own_context(title, text, answers)], title or text
        return Example(record["question"].strip(), answers, contexts, article, record.get("regex") is True or regex)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f'{where} is not like {{"question": ..., "answer": [...]}} ({type(error).__name__}: {error})'
        ) from error


def _context(fields: dict[str, Any]) -> Context:
    taught = [(start, end, logit) for start, end, logit in fields.get("taught", [])]
    return Context(fields["title"], fields["text"], [(start, end) for start, end in fields["spans"]], taught)
