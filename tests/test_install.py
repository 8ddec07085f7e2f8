"""edgeqa as a user gets it: from a wheel, in a new environment, outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import edgeqa_index

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="written for Linux's paths and namespaces")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def offline():
    """A prefix that runs a command with no network, where the system allows that."""
    prefix = [shutil.which("unshare") or "unshare", "--map-root-user", "--net"]
    return prefix if shutil.which("unshare") and not subprocess.run([*prefix, "true"]).returncode else []


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `bin` folder of an environment installed from wheels alone, as the manual describes."""
    folder = tmp_path_factory.mktemp("install")
    run(sys.executable, "-m", "pip", "wheel", ROOT, "--wheel-dir", folder / "wheels")
    run(sys.executable, "-m", "venv", folder / "env")
    run(folder / "env/bin/pip", "install", "--no-index", "--find-links", folder / "wheels", "edgeqa")
    return folder / "env/bin"


def test_the_demo_answers_offline_without_torch_and_leaves_nothing_behind(installed, offline, folder):
    output = run(*offline, installed / "edgeqa", "demo", cwd=folder, env={"HOME": folder, "TMPDIR": folder})
    answers = re.findall(r"^\? .*\n(.*?)(?:  \(confidence.*)?$", output, re.MULTILINE)
    expected = ["Alexander Fleming", "193 kilometres", "5 September 1977", "waggle dance", "No answer found."]
    assert all(words in answer for words, answer in zip(expected, answers, strict=True)), output
    assert not any(folder.iterdir())
    assert "torch" not in run(installed / "pip", "list")
    packages = installed.parent.glob("lib/*/site-packages/*")
    ours = [path for path in packages if not path.name.startswith(("pip", "setuptools", "pkg_resources"))]
    assert sum(path.lstat().st_size for package in ours for path in [package, *package.rglob("*")]) < 300e6


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    pytest.importorskip("tkinter")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


@pytest.mark.parametrize("frozen", [False, True])
def test_the_lookup_window_answers_from_a_bundle(installed, offline, screen, demo_index, tmp_path, frozen):
    edgeqa_index.bundle(demo_index, tmp_path / "bundle")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    program = [installed / "python", "examples/lookup.py"]
    if frozen:
        run(installed / "pip", "install", "pyinstaller")
        command = re.search(r"^pyinstaller (.*)", (ROOT / "docs/embedding.md").read_text(), re.MULTILINE)[1]
        run(installed / "pyinstaller", *shlex.split(command), cwd=tmp_path)
        program = [tmp_path / "dist/lookup/lookup"]
    tools = {"env": os.environ | screen, "timeout": 60}
    with subprocess.Popen([*offline, *program, "bundle"], cwd=tmp_path, env=screen) as app:
        try:
            window = run("xdotool", "search", "--sync", "--onlyvisible", "--name", "^Lookup$", **tools).split()[0]
            run("xdotool", "windowfocus", "--sync", window, **tools)
            time.sleep(0.5)
            run("xdotool", "type", "who discovered penicillin", **tools)
            run("xdotool", "key", "Return", **tools)
            assert run("xdotool", "search", "--sync", "--name", "^Alexander Fleming$", **tools)
        finally:
            app.kill()
