"""`edgeqa serve` in a process of its own, and a client for it."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import psutil

from edgeqa_benchmarks.workspace import EDGEQA


@contextmanager
def served(index: Path) -> Iterator[tuple[str, psutil.Process]]:
    """Its host and port, and its process."""
    with subprocess.Popen([*EDGEQA, "serve", index, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield urlsplit(server.stdout.readline().split()[2]).netloc, psutil.Process(server.pid)
        finally:
            server.terminate()


def get(connection: HTTPConnection, route: str, **query: object) -> Any:
    """None if the server refuses."""
    connection.request("GET", f"/api/{route}?{urlencode(query)}")
    response = connection.getresponse()
    body = json.loads(response.read())
    return body if response.status == 200 else None
