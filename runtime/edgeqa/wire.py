"""The JSON that `--json` prints and the HTTP API returns."""

import json
import re
from typing import Any

from edgeqa.results import Answer, Hit

_CONTROL = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def answers_object(question: str, answers: list[Answer]) -> dict[str, Any]:
    return {"question": question, "answers": [vars(answer) for answer in answers]}


def hits_object(words: str, hits: list[Hit]) -> dict[str, Any]:
    return {"question": words, "hits": [vars(hit) for hit in hits]}


def dumps(value: Any, encoding: str | None = "utf-8") -> str:
    """One line that is safe in a terminal; in pure ASCII unless it is bound for UTF-8."""
    text = json.dumps(value, ensure_ascii=(encoding or "").lower() not in ("utf-8", "utf8"))
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
