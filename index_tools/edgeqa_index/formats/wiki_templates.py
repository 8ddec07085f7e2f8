"""The words and numbers that Wikipedia's common templates stand for. Any other template gives nothing."""

import re
from collections.abc import Callable

from mwparserfromhell.nodes import Template
from mwparserfromhell.wikicode import Wikicode

_MONTHS = "January February March April May June July August September October November December".split()
_SYMBOLS = {
    "ndash": "–",
    "mdash": "—",
    "snd": " – ",
    "spaced ndash": " – ",
    "nbsp": " ",
    "'": "'",
    "'s": "'s",
    "·": ", ",
}
_PREFIXES = {"circa": "c. ", "c.": "c. ", "us$": "US$", "usd": "US$", "gbp": "£", "euro": "€", "€": "€"}
_FIRST = """nowrap nobr small big em strong sic abbr nihongo ill marriage flag flagu flagcountry quote blockquote nts
    math mvar url""".split()
_LAST = {"lang", "transl", "transliteration", "sort", "native name", "linktext"}
_LISTS = {"hlist", "flatlist", "flat list", "plainlist", "plain list", "ubl", "unbulleted list", "collapsible list"}
_DATE = re.compile(r"(?:birth|death|start|end|film|release)[ -]date(?: and age)?|dts|bda|dob|as of")
_RANGES = {"-": "–", "–": "–", "to": " to ", "to(-)": " to ", "and": " and ", "or": " or ", "by": " by ", "x": " × "}
_UNITS = {"km2": "km²", "m2": "m²", "sqmi": "sq mi", "sqft": "sq ft", "m3": "m³", "C": "°C", "F": "°F", "acre": "acres"}


def template_text(template: Template, text_of: Callable[[Wikicode], str]) -> str:
    name = str(template.name).strip().lower().replace("_", " ")

    def values() -> list[str]:
        numbered = [p for p in template.params if str(p.name).strip().isdecimal()]
        return [text for parameter in numbered if (text := text_of(parameter.value).strip())]

    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if name.startswith("formatnum:"):
        return name.partition(":")[2]
    if name in ("convert", "cvt"):
        return _measure(values())
    if _DATE.fullmatch(name):
        return ("As of " if name == "as of" else "") + _date(values())
    if name in _PREFIXES:
        return _PREFIXES[name] + "".join(values()[:1])
    if name in _FIRST or name.startswith("lang-"):
        return "".join(values()[:1])
    if name in _LAST:
        return "".join(values()[-1:])
    if name in _LISTS:
        return ", ".join(values())
    if name in ("frac", "sfrac") and (parts := values()):
        return " ".join([*parts[:-2], "/".join(["1", *parts][-2:])])
    if name == "val":
        named = {str(p.name).strip(): text_of(p.value).strip() for p in template.params}
        power = f"×10^{named['e']}" if "e" in named else ""
        return f"{named.get('1', '')}{power} {named.get('u') or named.get('ul') or ''}".strip()
    return "".join(values()) if name in ("chem", "chem2") else ""


def _measure(values: list[str]) -> str:
    """The quantity as it was given, not as it would be converted: 5|to|10|km|mi is "5 to 10 km"."""
    text, rest = "".join(values[:1]), values[1:]
    while len(rest) > 2 and rest[0] in _RANGES:
        text, rest = text + _RANGES[rest[0]] + rest[1], rest[2:]
    if rest:
        text += f" {_UNITS.get(rest[0], rest[0])}"
    if len(rest) > 2 and rest[1][0].isdecimal() and rest[2] in ("in", "oz", "lb"):
        text += f" {rest[1]} {rest[2]}"
    return text


def _date(values: list[str]) -> str:
    year, month, day = [*values, "", "", ""][:3]
    if month.isdecimal() and 1 <= int(month) <= len(_MONTHS):
        month = _MONTHS[int(month) - 1]
    return " ".join(filter(None, (day.lstrip("0"), month, year))) if year.isdecimal() else year
