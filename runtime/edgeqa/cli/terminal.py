"""Results as text for a terminal or a pipe. No control character from a document gets through."""

import os
import re
import sys
from typing import Any

import click

from edgeqa.results import Answer, Hit, Passage
from edgeqa.sentences import sentence_spans
from edgeqa.wire import dumps

NOT_FOUND = "No answer found."
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CONTEXT = 220  # characters shown on either side of an answer, at most


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def styled(text: str, **style: Any) -> str:
    """click drops the styles again where the output is not a terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, **style)


def show_answers(answers: list[Answer]) -> None:
    if not answers:
        click.echo(NOT_FOUND)
    for number, answer in enumerate(answers):
        sentences = sentence_spans(answer.passage)
        start = max(answer.start - _CONTEXT, *(left for left, _ in sentences if left <= answer.start))
        end = min(answer.end + _CONTEXT, *(right for _, right in sentences if right >= answer.end))
        before, after = _line(answer.passage[start : answer.start]), _line(answer.passage[answer.end : end])
        marked = styled(f"[{_line(answer.text)}]", bold=True, fg="green")
        click.echo(
            ("\n" if number else "")
            + f"{styled(_line(answer.text), bold=True)}  (confidence {answer.confidence:.0%})\n"
            + f"  {before.lstrip()}{marked}{after.rstrip()}\n"
            + f"  {styled(_source(answer), dim=True)}"
        )


def show_hits(hits: list[Hit]) -> None:
    if not hits:
        click.echo("No passage has these words.")
    for number, hit in enumerate(hits):
        click.echo(("\n" if number else "") + f"{styled(_source(hit), bold=True)}  (score {hit.score:.1f})")
        click.echo(f"  {_line(hit.passage)}")


def _line(text: str) -> str:
    return harmless(re.sub(r"\s+", " ", text))


def _source(passage: Passage) -> str:
    parts = [passage.title, passage.location, passage.file or passage.document_id, passage.date]
    stale = ["stale: the file has changed, and could not be read again"] * passage.stale
    return _line(" · ".join(dict.fromkeys(filter(None, parts + stale))))


def show_json(value: Any) -> None:
    click.echo(dumps(value, sys.stdout.encoding))
