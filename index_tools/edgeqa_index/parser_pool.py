"""Parsing in worker processes: on all cores, and where a file that hangs or crashes its parser harms nothing.

The workers are plain child interpreters. multiprocessing would run the caller's main script again in each
one, and cannot stop a single task. A frozen app has no interpreter to start, and parses in its own process.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from edgeqa.errors import CancelledError, EdgeQAError, InputError
from edgeqa_index import limits
from edgeqa_index.formats.base import Job, Parsed

Outcome = Parsed | EdgeQAError | OSError
_START = "import sys; sys.path[:] = sys.argv[1:]; from edgeqa_index.parser_pool import serve; serve()"
_TRIP_BYTES = 1 << 18
_TRIP_SECONDS = 10


class ParserPool:
    """Small jobs go to a worker together, since the trip there and back takes as long as parsing a note."""

    def __init__(self, workers: int) -> None:
        self._workers, self._threads = workers, ThreadPoolExecutor(workers)
        self._own, self._lock = threading.local(), threading.Lock()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._waiting: deque[tuple[Job, Future[Outcome]]] = deque()
        self._closed = False

    def submit(self, job: Job) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        self._waiting.append((job, future))
        self._threads.submit(self._take_turn)
        return future

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError):
                process.communicate()

    def _take_turn(self) -> None:
        taken: list[tuple[Job, Future[Outcome]]] = []
        with self._lock:
            share, size = -(-len(self._waiting) // self._workers), 0
            while len(taken) < share and ((size := size + self._waiting[0][0].size) <= _TRIP_BYTES or not taken):
                taken.append(self._waiting.popleft())
        try:
            outcomes = self._outcomes([job for job, _ in taken]) if taken else []
        except Exception as error:
            for _, future in taken:
                future.set_exception(error)
        else:
            for (_, future), outcome in zip(taken, outcomes, strict=True):
                future.set_result(outcome)

    def _outcomes(self, jobs: list[Job]) -> list[Outcome]:
        """If a trip fails, each of its jobs goes again alone, so that only the guilty one is blamed."""
        if getattr(sys, "frozen", False):
            return list(map(_run, jobs))
        process = getattr(self._own, "process", None) or self._start()
        assert process.stdin is not None
        assert process.stdout is not None
        seconds = limits.PARSE_SECONDS + limits.PARSE_SECONDS_PER_MB * jobs[0].size // limits.MB
        timer = threading.Timer(seconds if len(jobs) == 1 else min(seconds, _TRIP_SECONDS), process.kill)
        timer.start()
        try:
            pickle.dump(jobs, process.stdin)
            process.stdin.flush()
            outcomes: list[Outcome] = pickle.load(process.stdout)
            return outcomes
        except (EOFError, OSError, pickle.UnpicklingError):
            self._own.process = None
            timer.join(0.2)
            late = timer.finished.is_set()
        finally:
            timer.cancel()
        if len(jobs) > 1:
            return [outcome for job in jobs for outcome in self._outcomes([job])]
        cause = f"parsing it took longer than the limit of {seconds} seconds" if late else "it crashed its parser"
        return [InputError(cause)]

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise CancelledError("the build has ended")
            self._own.process = process = subprocess.Popen(
                [sys.executable, "-c", _START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._processes.append(process)
        return process


def _run(job: Job) -> Outcome:
    try:
        return job.work(*job.arguments)
    except EdgeQAError as error:
        return error
    except Exception as error:  # a parser may raise anything at all for a damaged file
        unreadable = isinstance(error, OSError) and error.errno
        return error if unreadable else InputError(f"it is damaged ({type(error).__name__}: {error})")  # type: ignore[return-value]


def serve() -> None:
    """A worker's life: jobs in on standard input, outcomes out, until the input ends."""
    with os.fdopen(os.dup(1), "wb") as replies, suppress(EOFError):
        os.dup2(2, 1)  # whatever a parser prints must not get in among the replies
        while True:
            pickle.dump(list(map(_run, pickle.load(sys.stdin.buffer))), replies)
            replies.flush()
