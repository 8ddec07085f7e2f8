"""How deep each stage of answering goes."""

from dataclasses import dataclass

from edgeqa.errors import InputError


@dataclass(frozen=True)
class Preset:
    ranked: int  # passages from search that the ranker sees
    read: int  # the most that the reader sees
    enough: float  # reading goes two passages at a time, and stops once an answer has this confidence


PRESETS = {
    "fast": Preset(ranked=10, read=2, enough=0),
    "balanced": Preset(ranked=20, read=4, enough=0.5),
    "accurate": Preset(ranked=50, read=12, enough=0.9),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"unknown preset {name!r}: choose from {', '.join(PRESETS)}")
    return PRESETS[name]
