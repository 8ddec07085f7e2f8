"""`edgeqa bench http`: what HTTP adds to a question, and many clients during updates."""

import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import psutil

import edgeqa
from edgeqa_benchmarks.attempts import timed
from edgeqa_benchmarks.measuring import private_bytes, run
from edgeqa_benchmarks.question_sets import timing_questions
from edgeqa_benchmarks.serving import get, served
from edgeqa_benchmarks.workspace import EDGEQA, Workspace

_CLIENTS = 8


def bench_http(workspace: Workspace, seconds: int) -> dict[str, Any]:
    questions = timing_questions(workspace.data)
    with tempfile.TemporaryDirectory(dir=workspace.folder) as scratch:
        shutil.copy(workspace.built("default"), index := Path(scratch, "served.eqa"))
        with served(index) as (address, server):
            with closing(HTTPConnection(address)) as connection, edgeqa.open(index) as library:
                pairs = [(timed(library.ask, q)[1], timed(_ask, connection, q)) for q in questions]
            alone = {question: answers for question, (_, (answers, _)) in zip(questions, pairs, strict=True)}
            load = _load(address, alone, index, server, seconds)
    latency = {
        "Python ms": median(python for python, _ in pairs),
        "HTTP ms": median(http for _, (_, http) in pairs),
        "median added ms": median(http - python for python, (_, http) in pairs),
    }
    return {
        "One client": {"ask": latency},
        f"{_CLIENTS} clients for {seconds} s, while the index is updated": {"ask": load},
    }


def _ask(connection: HTTPConnection, question: str) -> list[str] | None:
    body = get(connection, "ask", q=question)
    return None if body is None else [answer["text"] for answer in body["answers"]]


def _load(address: str, alone: dict[str, Any], index: Path, server: psutil.Process, seconds: int) -> dict[str, Any]:
    deadline = time.monotonic() + seconds

    def client(number: int) -> list[tuple[bool, bool]]:
        outcomes, questions = [], cycle(list(alone)[number::_CLIENTS] or alone)
        with closing(HTTPConnection(address)) as connection:
            while time.monotonic() < deadline:
                answers = _ask(connection, question := next(questions))
                outcomes.append((answers is None, answers != alone[question]))
        return outcomes

    memory: list[float] = []
    with ThreadPoolExecutor(_CLIENTS) as pool:
        clients = pool.map(client, range(_CLIENTS))
        while not memory or time.monotonic() < deadline:
            (note := index.with_name("note.txt")).write_text(f"Zorblat quenx {len(memory)}.")
            run([*EDGEQA, "index", note, "-o", index])
            time.sleep(seconds / 15)
            memory.append(private_bytes(server.memory_info()) / 1e6)
        outcomes = [outcome for found in clients for outcome in found]
    return {
        "answered": len(outcomes),
        "updates": len(memory),
        "errors": sum(failed for failed, _ in outcomes),
        "changed answers": sum(changed for _, changed in outcomes),
        "server MB, early": memory[len(memory) // 4],
        "at the end": memory[-1],
    }
