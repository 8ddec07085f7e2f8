"""Parsing in worker processes: on all cores, and where a file that hangs or crashes its parser harms nothing.

The workers are plain child interpreters. multiprocessing would run the caller's main script again in each
one, and cannot stop a single task. A frozen app has no interpreter to start, and parses in its own process.
"""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from edgeqa.errors import EdgeQAError, InputError
from edgeqa_index import limits
from edgeqa_index.formats.base import Job, Parsed

Outcome = Parsed | EdgeQAError | OSError
_START = "import sys; sys.path[:] = sys.argv[1:]; from edgeqa_index.parser_pool import serve; serve()"


class ParserPool:
    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers)
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []

    def submit(self, job: Job) -> Future[Outcome]:
        return self._threads.submit(_run if getattr(sys, "frozen", False) else self._run_elsewhere, job)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            process.kill()
            with suppress(OSError):
                process.communicate()

    def _run_elsewhere(self, job: Job) -> Outcome:
        if getattr(self._own, "process", None) is None:
            self._own.process = subprocess.Popen(
                [sys.executable, "-c", _START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._processes.append(self._own.process)
        process = self._own.process
        seconds = limits.PARSE_SECONDS + limits.PARSE_SECONDS_PER_MB * job.size // limits.MB
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            outcome: Outcome = pickle.load(process.stdout)
            return outcome
        except (EOFError, OSError, pickle.UnpicklingError):
            self._own.process = None
            timer.join(0.2)
            if timer.finished.is_set():
                return InputError(f"parsing it took longer than the limit of {seconds} seconds")
            return InputError("it crashed its parser")
        finally:
            timer.cancel()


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
            pickle.dump(_run(pickle.load(sys.stdin.buffer)), replies)
            replies.flush()
