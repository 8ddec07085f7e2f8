"""How deep each stage of answering goes."""

import sys
from dataclasses import dataclass

from edgeqa.errors import InputError


@dataclass(frozen=True)
class Preset:
    ranked: int  # passages from search that the ranker sees
    read: int  # the most that the reader sees
    enough: float  # reading stops once an answer has this confidence
    at_once: int = 2  # passages that are read before it is asked whether to stop


PRESETS = {
    "fast": Preset(ranked=10, read=2, enough=0),
    "balanced": Preset(ranked=20, read=4, enough=0.5),
    "accurate": Preset(ranked=50, read=12, enough=0.9),
}
EVERYTHING = Preset(ranked=sys.maxsize, read=sys.maxsize, enough=1, at_once=sys.maxsize)


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"unknown preset {name!r}: choose from {', '.join(PRESETS)}")
    return PRESETS[name]
