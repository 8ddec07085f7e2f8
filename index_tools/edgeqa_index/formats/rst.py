"""reStructuredText, by way of HTML."""

import re
from pathlib import Path

from docutils.core import publish_parts
from docutils.parsers.rst.languages.en import directives

from edgeqa_index import limits
from edgeqa_index.files import read_text
from edgeqa_index.formats.base import Parsed
from edgeqa_index.formats.html import add_html
from edgeqa_index.formats.outline import Outline

_SETTINGS = {
    "file_insertion_enabled": False,  # a document must not pull other files, or addresses, into the index
    "raw_enabled": False,
    "_disable_config": True,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "initial_header_level": 1,
    "syntax_highlight": "none",
    "embed_stylesheet": False,
}
_ROLE = re.compile(r":[\w:+-]+:`~?([^`<]+?)\s*(?:<[^`>]*>)?`")
_DIRECTIVE = re.compile(r"^( *)\.\. ([\w:-]+):: *(.*)\n(?:\1 +:[\w-]+:.*\n)*", re.MULTILINE)


def parse(path: Path) -> Parsed:
    text = _DIRECTIVE.sub(_known_directive, _ROLE.sub(r"\1", read_text(path, limits.MARKUP_BYTES)))
    outline = Outline()
    add_html(outline, publish_parts(text, writer="html5", settings_overrides=_SETTINGS)["body"])
    return outline.parsed()


def _known_directive(found: re.Match[str]) -> str:
    """docutils drops Sphinx's directives with all the text under them; as plain containers, they keep it."""
    indent, name, argument = found.groups()
    if name in directives and "image" not in name and "figure" not in name:
        return found[0]
    return f"{indent}{'' if name in directives else argument}\n\n{indent}.. container::\n\n"
