"""The manual names everything that users can call, and its examples work."""

import dataclasses
import inspect
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

import edgeqa
import edgeqa_index
from edgeqa.cli.main import main
from edgeqa_index.demo import DEMO_FOLDER
from making import json_lines, write_files

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
MANUAL = "\n".join(PAGES.values())
NEEDS_MORE_THAN_A_TEST_HAS = (
    "serve",
    "train",
    "teach",
    "export",
    "calibrate",
    "bench",
)  # their options are still checked


def commands(group=main, prefix="edgeqa"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield f"{prefix} {name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")


def test_every_command_and_option_is_in_the_reference():
    reference = PAGES[ROOT / "docs/commands.md"]
    for name, command in commands():
        (row,) = re.findall(rf"^\| `{name}(?: [A-Z\[-].*)?`.*", reference, re.MULTILINE) or [None]
        assert row or isinstance(command, click.Group), name
        for option in command.params:
            assert not isinstance(option, click.Option) or any(re.search(rf"{o}\b", row) for o in option.opts), (
                name,
                option,
            )


@pytest.mark.parametrize("package", [edgeqa, edgeqa_index])
def test_every_public_name_parameter_and_field_is_in_the_reference(package):
    words = set(re.findall(r"\w+", PAGES[ROOT / "docs/python.md"]))
    names = set(package.__all__)
    for public in (getattr(package, name) for name in package.__all__):
        members = {name: value for name, value in vars(public).items() if name == "__init__" or name[0] != "_"}
        if dataclasses.is_dataclass(public):
            names |= {field.name for field in dataclasses.fields(public)}
        functions = [public] if inspect.isfunction(public) else filter(inspect.isfunction, members.values())
        for function in functions:
            names |= {function.__name__, *inspect.signature(function).parameters}
    assert names - words - {"self", "__init__"} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_examples_of_a_page_run_in_order_and_its_links_lead_somewhere(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("Documents", "notes"):
        write_files(shutil.copytree(DEMO_FOLDER, tmp_path / name), {"old/mill.txt": "The mill opened in 1871."})
    write_files(tmp_path, {"pairs.jsonl": json_lines({"question": "When did the mill open?", "answer": ["1871"]})})
    edgeqa_index.build(["Documents"], "docs.eqa")
    scope = {}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL):
        if language == "python" and "tkinter" in code:
            assert code == (ROOT / "examples/lookup.py").read_text()
        elif language == "python":
            exec(code, scope)
        for line in re.findall(r"^edgeqa (.*)", code.replace("\\\n", " "), re.MULTILINE) if language == "sh" else []:
            arguments = shlex.split(line, comments=True)
            checked_only = arguments[0] in NEEDS_MORE_THAN_A_TEST_HAS or "DATA/" in line
            cli(*arguments, *["--help"] * checked_only)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page]):
        assert (page.parent / target).exists(), target
