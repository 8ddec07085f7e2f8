"""One article's wikitext into sections of prose."""

import re

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from edgeqa_index.formats.base import Parsed
from edgeqa_index.formats.outline import Outline, table_lines
from edgeqa_index.formats.wiki_templates import template_text

# Cut before parsing, where the time goes: references alone are a third of the markup.
_UNREAD = re.compile(
    r"<!--.*?-->|<ref\b[^>]*/>|<(ref|gallery|timeline|imagemap|math|score)\b[^>]*>.*?</\1\s*>|'{2,5}|__[A-Z]+__",
    re.DOTALL,
)
_APPENDIX = re.compile(
    r"^==\s*(?:See also|References|Notes|Footnotes|External links|Further reading|Sources|Citations)\s*=="
    r".*?(?=^==[^=]|\Z)",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_NOT_A_LINK = re.compile(r"\s*(?:file|image|category|media|[a-z]{2,3}(?:-[a-z]+)?):\S", re.IGNORECASE)
_EMPTY_BRACKETS = re.compile(r" ?\([\s,;]*\)|(?<=\()[\s,;]+")
_BREAKS = {"br": ", ", "li": "\n", "dt": "\n", "dd": " "}


def parse_article(title: str, wikitext: str) -> Parsed:
    """The infobox follows the opening section, so that the article still starts with its first sentence."""
    outline = Outline(title)
    facts: list[str] = []
    pending: list[str] = []

    def flush() -> None:
        for line in _EMPTY_BRACKETS.sub("", "".join(pending)).split("\n") + facts:
            outline.paragraph(" ".join(line.split()).strip(", "))
        pending.clear()
        facts.clear()

    for node in mwparserfromhell.parse(_APPENDIX.sub("", _UNREAD.sub("", wikitext)), skip_style_tags=True).nodes:
        if isinstance(node, Heading):
            flush()
            outline.heading(_text(node.title), max(2, node.level))
        elif isinstance(node, Template) and _is_infobox(node):
            facts += _infobox(node)
        else:
            pending.append(_node_text(node))
    flush()
    return outline.parsed()


def _text(code: Wikicode | None) -> str:
    return "".join(map(_node_text, code.nodes)) if code is not None else ""


def _node_text(node: object) -> str:
    match node:
        case Text():
            return str(node.value)
        case Wikilink():
            return "" if _NOT_A_LINK.match(str(node.title)) else _text(node.text or node.title)
        case Template():
            return template_text(node, _text)
        case HTMLEntity():
            return str(node.normalize())
        case ExternalLink():
            return _text(node.title)
        case Tag() if node.tag == "table":
            return "\n".join(["", *table_lines(_rows(node)), ""])
        case Tag():
            return _BREAKS.get(str(node.tag).lower(), "") + _text(node.contents)
    return ""


def _rows(table: Tag) -> list[list[str]]:
    """The cells before the first row mark are a row too."""
    tags = [node for node in table.contents.nodes if isinstance(node, Tag)]
    rows = [tags] + [[node for node in tag.contents.nodes if isinstance(node, Tag)] for tag in tags if tag.tag == "tr"]
    return [[_text(cell.contents).lstrip("+") for cell in row if cell.tag in ("td", "th")] for row in rows]


def _is_infobox(template: Template) -> bool:
    return str(template.name).strip().lower().startswith(("infobox", "taxobox", "speciesbox"))


_PRESENTATION = re.compile(r"image|caption|alt$|logo|map|flag|size|width|style|signature|footnote|color$|upright|^\d+$")


def _infobox(template: Template) -> list[str]:
    facts = []
    for parameter in template.params:
        name = str(parameter.name).strip().replace("_", " ")
        lines = [] if _PRESENTATION.search(name.lower()) else _text(parameter.value).split("\n")
        value = re.sub(r"\s*,[\s,]*,", ",", ", ".join(filter(None, (line.strip("*, ") for line in lines))))
        if value and not value.lower().endswith((".svg", ".png", ".jpg")):
            facts.append(f"{name[:1].upper()}{name[1:]}: {value.rstrip('.')}.")
    return facts
