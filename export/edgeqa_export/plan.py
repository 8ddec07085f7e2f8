"""What a run of training is asked to do."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from edgeqa_export.recipes import DEFAULT_TAGGER


@dataclass(frozen=True)
class Plan:
    """A run ends at whichever of `epochs` and `max_minutes` comes first; the learning rate follows that."""

    recipe: str
    data: list[str]
    init: str | None = None
    epochs: float = 3
    max_minutes: float | None = None
    learning_rate: float | None = None
    seed: int = 0
    vectors: str | None = None  # these three are for a new model of the recipe "drqa"
    without: tuple[str, ...] = ()
    tagger: str = DEFAULT_TAGGER

    def settings(self) -> dict[str, Any]:
        """Files by name only: a lineage is published with its model, and must not tell of its maker's folders."""
        settings = {name: value for name, value in asdict(self).items() if name not in ("init", "tagger")}
        named = {"data": [Path(name).name for name in self.data], "vectors": self.vectors and Path(self.vectors).name}
        return settings | named | {"without": sorted(self.without) or None}
