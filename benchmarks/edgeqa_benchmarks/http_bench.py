"""`edgeqa bench http`: what HTTP adds to a question, and many clients during updates."""

import json
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import quote, urlsplit

import psutil

import edgeqa
from edgeqa_benchmarks.measuring import private_bytes, run, timed
from edgeqa_benchmarks.question_sets import timing_questions
from edgeqa_benchmarks.workspace import EDGEQA, Workspace

_CLIENTS = 8


def bench_http(workspace: Workspace, seconds: int) -> dict[str, Any]:
    questions = timing_questions(workspace.data)
    with tempfile.TemporaryDirectory(dir=workspace.folder) as scratch:
        shutil.copy(workspace.built("default"), index := Path(scratch, "served.eqa"))
        with subprocess.Popen([*EDGEQA, "serve", index, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout is not None
                address = urlsplit(server.stdout.readline().split()[2]).netloc
                with closing(HTTPConnection(address)) as connection, edgeqa.open(index) as library:
                    pairs = [(timed(library.ask, q)[1], timed(_ask, connection, q)) for q in questions]
                alone = {question: answers for question, (_, (answers, _)) in zip(questions, pairs, strict=True)}
                latency = {
                    "Python ms": median(python for python, _ in pairs),
                    "HTTP ms": median(http for _, (_, http) in pairs),
                    "median added ms": median(http - python for python, (_, http) in pairs),
                }
                load = _load(address, alone, index, psutil.Process(server.pid), seconds)
            finally:
                server.terminate()
    helps = [run([*EDGEQA, "--help"]).seconds for _ in range(5)]
    imports = [run([EDGEQA[0], "-c", "import edgeqa"]).seconds for _ in range(5)]
    return {
        "One client": {"ask": latency},
        f"{_CLIENTS} clients for {seconds} s, while the index is updated": {"ask": load},
        "Whole commands": {"edgeqa --help": {"seconds": median(helps)}, "import edgeqa": {"seconds": median(imports)}},
    }


def _ask(connection: HTTPConnection, question: str) -> list[str] | None:
    connection.request("GET", f"/api/ask?q={quote(question)}")
    response = connection.getresponse()
    body = json.loads(response.read())
    return [answer["text"] for answer in body["answers"]] if response.status == 200 else None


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
