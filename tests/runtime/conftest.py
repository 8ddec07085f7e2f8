import subprocess
import sys

import pytest


@pytest.fixture
def serve():
    """Starts `edgeqa serve` on a free loopback port, and gives its address and process."""
    started = []

    def start(index, *options):
        command = [sys.executable, "-m", "edgeqa", "serve", index, "--port", "0", *options]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))
        return started[-1].stdout.readline().split()[2], started[-1]

    yield start
    for process in started:
        if process.returncode is None:
            process.terminate()
            process.communicate()
