"""Whole processes, sizes, intervals and the machine."""

import os
import platform
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from edgeqa.cores import usable_cores
from edgeqa.errors import EdgeQAError

_RESAMPLES = 2000


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # the peak over all its processes, without mapped file pages
    resident_megabytes: float  # the same, with them
    output: str


def private_bytes(usage: Any) -> int:
    """From psutil's `memory_info`: resident memory without mapped file pages."""
    return int(usage.rss - getattr(usage, "shared", 0))


def run(command: Sequence[str | os.PathLike[str]]) -> Run:
    """A command from start to exit, with its memory sampled every 10 ms."""
    private = resident = samples = 0
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = psutil.Popen([os.fspath(part) for part in command], stdout=output, stderr=subprocess.STDOUT)
        family = [process]
        while process.poll() is None:
            with suppress(psutil.Error):
                if (samples := samples + 1) % 20 == 0:
                    family = [process, *process.children(recursive=True)]
                usage = [member.memory_info() for member in family]
                private = max(private, sum(map(private_bytes, usage)))
                resident = max(resident, sum(use.rss for use in usage))
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if process.returncode:
        raise EdgeQAError(f"{' '.join(map(str, command))} failed:\n{text[-2000:]}")
    return Run(seconds, private / 1e6, resident / 1e6, text)


def megabytes_on_disk(path: Path) -> float:
    return sum(file.stat().st_size for file in ([path] if path.is_file() else path.rglob("*"))) / 1e6


def mean_with_interval(groups: list[np.ndarray]) -> list[float]:
    """The mean of the groups' means, and its 95% bootstrap interval. Give paired differences to compare systems."""
    random = np.random.default_rng(0)
    means = np.mean([random.choice(group, (_RESAMPLES, len(group))).mean(axis=1) for group in groups], axis=0)
    return [float(np.mean([group.mean() for group in groups])), *np.percentile(means, [2.5, 97.5]).tolist()]


def machine() -> str:
    described = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    fields = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in described.split("\n"))}
    features = [name for name in ("avx2", "avx512_vnni", "avx512_bf16") if name in fields.get("flags", "").split()]
    name = f"{fields['model name']} (family {fields['cpu family']})" if "cpu family" in fields else platform.processor()
    return ", ".join([name, f"{usable_cores()} cores", *features, f"Python {platform.python_version()}"])
