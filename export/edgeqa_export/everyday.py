"""Made-up manuals, notes, tables and reviews with a question each: the kinds of text that Wikipedia lacks."""

import random
import re
import string
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from edgeqa_export.datasets import Context, Example
from edgeqa_index.formats.outline import row_text

_GRAMMAR = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_RULES: dict[str, str] = _GRAMMAR.pop("rules")
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_RULE = re.compile(r"<(\w+)>")
_WILDCARDS = {"#": string.digits, "%": string.digits[1:], "@": string.ascii_uppercase, "％": "%", "＠": "@"}
_DIGITS = re.compile(r"\d+")
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"  # around the answer, until the text is whole
_ARTICLE = re.compile(r"^(?:the|this|my|our|these) ")
_TITLES = ["", "", "notes", "Manual", "export", "README", "Untitled", "data", "Overview"]

_FACT_MISSING = 0.17  # the shares of questions without an answer
_SUBJECT_MISSING = 0.17


class _Fact(NamedTuple):
    label: str
    value: str
    statement: str
    question: str

    @property
    def noun(self) -> str:
        """The first form of the label, which can stand in a sentence."""
        return self.label.strip("[]").split("|")[0]


_Style = Callable[[dict[str, list[str]], list[_Fact], random.Random], tuple[str, str]]  # gives a title and a text


def everyday_example(rng: random.Random) -> Example:
    """Some facts about one subject or a few. The question may be about a fact, or a subject, that is left out."""
    topic = rng.choices(list(_GRAMMAR.values()), [len(topic["facts"]) + 4 for topic in _GRAMMAR.values()])[0]
    count = rng.choice([1, 1, 2, 3, 4])
    *subjects, stranger = _subjects(topic["subject"], count + 1, rng)
    wanted = min(len(topic["facts"]), 1 + rng.randint(1, max(2, 6 // count)))
    *facts, left_out = (_Fact(*fact) for fact in rng.sample(topic["facts"], wanted))
    subject, fact, draw = rng.choice(subjects), rng.choice(facts), rng.random()
    if draw < _FACT_MISSING:
        fact = left_out
    elif draw < _FACT_MISSING + _SUBJECT_MISSING:
        subject = stranger

    def value(about: str, stated: _Fact) -> str:
        text = expand(stated.value, rng)
        return f"{_OPEN}{text}{_CLOSE}" if (about, stated) == (subject, fact) else text

    values = {about: [value(about, stated) for stated in facts] for about in subjects}
    prose = partial(_prose, expand(topic.get("pronoun", "it"), rng))
    styles: list[_Style] = [prose, prose, _rows, _form]
    title, marked = rng.choice(styles)(values, facts, rng)
    start, end = marked.find(_OPEN), marked.find(_CLOSE) - 1
    text, spans = marked.replace(_OPEN, "").replace(_CLOSE, ""), [(start, end)] if start >= 0 else []
    question = _question(fact, subject, count == 1 and subject != stranger, rng)
    return Example(question, [text[start:end] for start, end in spans], [Context(title, text, spans)])


def expand(pattern: str, rng: random.Random) -> str:
    """One of the texts that a pattern of the grammar stands for."""
    while "[" in pattern or _RULE.search(pattern):
        while "[" in pattern:
            pattern = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), pattern)
        pattern = _RULE.sub(lambda rule: _RULES[rule[1]], pattern)
    return "".join(rng.choice(_WILDCARDS[sign]) if sign in _WILDCARDS else sign for sign in pattern)


def _subjects(pattern: str, count: int, rng: random.Random) -> list[str]:
    """No one's name is part of another's. Numbered ones mostly differ in their number alone."""
    found = [expand(pattern, rng)]
    while len(found) < count:
        other = expand(pattern, rng)
        if _DIGITS.search(found[0]) and rng.random() < 0.85:
            other = _DIGITS.sub(lambda n: str(int(n[0]) + rng.choice([0, 1, 2, 3, 10, 20, 100])), found[0])
        words = [set(_bare(name).split()) for name in (other, *found)]
        if not any(words[0] <= known or known <= words[0] for known in words[1:]):
            found.append(other)
    return rng.sample(found, count)


def _question(fact: _Fact, subject: str, implied: bool, rng: random.Random) -> str:
    """With `implied`, the text has one subject, and the question need not name it."""
    by_label = f"[What is the {fact.noun} [of|for] $S|{_bare(subject)} {fact.label}|{fact.label} [of |for |]$S]"
    pattern = fact.question if rng.random() < 0.7 else by_label
    if implied and rng.random() < 0.25:
        pattern = rng.choice([f"[What is the |What's the |]{fact.noun}", re.sub(r" (of|for|on|at) \$S", "", pattern)])
    return expand(pattern, rng).replace("$S", subject)


def _prose(pronoun: str, values: dict[str, list[str]], facts: list[_Fact], rng: random.Random) -> tuple[str, str]:
    titled = len(values) == 1 and rng.random() < 0.4  # then the title alone names the subject
    sentences = []
    for subject, row in values.items():
        for position, (fact, value) in enumerate(zip(facts, row, strict=True)):
            pattern = fact.statement if rng.random() < 0.8 else f"The {fact.noun} [of|for] $S is $V"
            sentence = expand(pattern, rng)
            if titled or (position and rng.random() < 0.6):
                sentence = re.sub(r" (of|for|on|at|in) \$S(?!')", "", sentence).replace("$S's", "their")
                sentence = sentence.replace("$S", pronoun)
            sentence = sentence.replace("$S", subject).replace("$V", value)
            sentences.append(sentence[0].upper() + sentence[1:])
    before, after = rng.choice([("", ". "), ("", ". "), ("", ".\n\n"), ("- ", "\n")])
    title = _bare(next(iter(values))) + rng.choice(["", " notes", " guide"]) if titled else rng.choice(_TITLES)
    return title, "".join(before + sentence + after for sentence in sentences).strip()


def _rows(values: dict[str, list[str]], facts: list[_Fact], rng: random.Random) -> tuple[str, str]:
    """As the index writes out a table."""
    header = [expand(fact.label, rng).capitalize() for fact in facts]
    names = [_bare(subject) for subject in values]
    first = rng.choice(["Name", "Item", "", "Title"])
    if len({name.split()[0] for name in names}) == 1 and _DIGITS.search(names[0].partition(" ")[2]):
        first, names = names[0].split()[0].capitalize(), [name.partition(" ")[2] for name in names]
    rows = [row_text([first, *header], [name, *row]) for name, row in zip(names, values.values(), strict=True)]
    return rng.choice(_TITLES), "\n\n".join(rows)


def _form(values: dict[str, list[str]], facts: list[_Fact], rng: random.Random) -> tuple[str, str]:
    """A heading, then a label and a value on each line."""
    labels = [expand(fact.label, rng).capitalize() for fact in facts]
    between, end = rng.choice([": ", ": ", ": ", " - ", " = ", " "]), rng.choice(["\n", "\n", ".\n\n"])
    lines = {
        _bare(subject): "".join(f"{label}{between}{value}{end}" for label, value in zip(labels, row, strict=True))
        for subject, row in values.items()
    }
    if len(lines) == 1 and rng.random() < 0.5:
        return next((name, text.strip()) for name, text in lines.items())
    return rng.choice(_TITLES), "\n".join(f"{name}\n{text}" for name, text in lines.items()).strip()


def _bare(subject: str) -> str:
    return _ARTICLE.sub("", subject)
