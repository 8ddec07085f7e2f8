"""The models of the paper's experiments. Each is trained once, and kept in the workspace."""

from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

import edgeqa
from edgeqa_benchmarks.question_sets import TRAINING_SETS
from edgeqa_benchmarks.workspace import Workspace
from edgeqa_export.datasets import load_examples, load_with_passages, write_examples
from edgeqa_export.distant import supervise
from edgeqa_export.exporting import export
from edgeqa_export.plan import Plan
from edgeqa_export.training import train

REGIMES = ("SQuAD only", "fine-tuned", "multitask")
_STREAMLINED = ("lemma", "pos", "ner", "tf")  # as the paper's, for the open domain: tagging is slower than reading


@dataclass(frozen=True)
class PaperModels:
    workspace: Workspace
    vectors: str | None
    tagger: str
    epochs: float  # of SQuAD, for the full reader
    short_epochs: float  # for each ablation, and for the reader that the three regimes start from
    regime_questions: int  # that each regime is then trained on, and that distant supervision is tried for

    def full(self, precision: str) -> Path:
        return self._exported(self._on_squad("full", self.epochs, ()), precision)

    def ablated(self, without: tuple[str, ...]) -> Path:
        return self._exported(self._on_squad("-".join(["short", *without]), self.short_epochs, without))

    def for_regime(self, regime: str, asked: str) -> Path:
        """`asked` names the set that a fine-tuned model is for."""
        start = self._on_squad("-".join(["short", *_STREAMLINED]), self.short_epochs, _STREAMLINED)
        name = f"{regime}-{asked}" if regime == "fine-tuned" else regime.replace(" ", "-")
        if not (run := self._folder / name).with_name(f"{name}-int8").exists():
            data = [self._distant(asked)] if regime == "fine-tuned" else [self._squad]
            if regime == "multitask":
                data = [self._own_paragraphs(), *map(self._distant, TRAINING_SETS)]
            epochs = self.regime_questions / sum(len(load_with_passages(path)) for path in data)
            train(Plan("drqa", list(map(str, data)), str(start), epochs, learning_rate=2e-3), run)
        return self._exported(run)

    @property
    def _folder(self) -> Path:
        (folder := self.workspace.folder / "drqa").mkdir(exist_ok=True)
        return folder

    @property
    def _squad(self) -> Path:
        return self.workspace.data / "qa" / TRAINING_SETS["SQuAD"]

    def _on_squad(self, name: str, epochs: float, without: tuple[str, ...]) -> Path:
        plan = Plan(
            "drqa", [str(self._squad)], epochs=epochs, vectors=self.vectors, without=without, tagger=self.tagger
        )
        if not (finished := self._folder / f"{name}-{epochs:g}" / "finished").exists():
            train(plan, finished.parent)
            finished.touch()
        return finished.parent

    def _exported(self, run: Path, precision: str = "int8") -> Path:
        if not (model := run.with_name(f"{run.name}-{precision}")).exists():
            export(str(run), model, precision)
        return model

    def _own_paragraphs(self) -> Path:
        """As many of SQuAD's questions as each set gives to distant supervision."""
        write_examples(load_examples(self._squad, self.regime_questions), path := self._folder / "SQuAD.jsonl")
        return path

    def _distant(self, name: str) -> Path:
        if not (path := self._folder / f"{name}-distant.jsonl").exists():
            examples = load_examples(self.workspace.data / "qa" / TRAINING_SETS[name], self.regime_questions // 2)
            with edgeqa.open(self.workspace.built("paper")) as library:
                found = (
                    supervise(library, replace(e, contexts=[], article="")) for e in tqdm(examples, name, disable=None)
                )
                write_examples(filter(None, found), path)
        return path
