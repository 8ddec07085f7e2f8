"""The results as terminal text, JSON and one self-contained page."""

import json
from dataclasses import asdict, dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import jinja2

from edgeqa_benchmarks.measuring import machine
from edgeqa_benchmarks.models.comparison import Result, best_within, pareto_front
from edgeqa_benchmarks.models.plot import pareto_svg
from edgeqa_benchmarks.tables import Rows, cell, columns_of, table

_PACKAGES = ("edgeqa", "onnxruntime", "onnxruntime-gpu", "torch", "transformers", "tokenizers", "numpy")


@dataclass(frozen=True)
class Report:
    questions: str
    results: list[Result]
    not_run: dict[str, list[str]]  # variants, by the reason
    max_ms: float | None
    max_mb: float | None

    def tables(self) -> dict[str, Rows]:
        return {
            "Accuracy, with 95% intervals": {result.name: result.accuracy for result in self.results},
            "Speed and size": {result.name: result.cost for result in self.results},
        }

    def notes(self) -> list[str]:
        notes = [f"Not run: {'; '.join(names)}. Reason: {reason}" for reason, names in self.not_run.items()]
        if any(result.restored_from for result in self.results):
            notes.append(
                'A variant "from" a precision is made of weights that were already rounded to it. Its speed and size '
                "are real, but its accuracy is not that of the original: for that, give the run or the hub name."
            )
        return notes

    def verdict(self) -> str:
        limits = [f"{most:g} {unit}" for most, unit in ((self.max_ms, "ms"), (self.max_mb, "MB")) if most is not None]
        if not limits:
            return ""
        best = best_within(self.results, self.max_ms, self.max_mb)
        return f"The most accurate within {' and '.join(limits)}: {best.name if best else 'none fits'}."

    def text(self) -> str:
        tables = [f"{title}\n\n{table(rows)}" for title, rows in self.tables().items()]
        return "\n\n".join(filter(None, [f"{self.questions}\n{machine()}", *tables, *self.notes(), self.verdict()]))

    def fields(self) -> dict[str, Any]:
        best = best_within(self.results, self.max_ms, self.max_mb)
        installed = {package.name: package.version for package in distributions()}
        return asdict(self) | {
            "machine": machine(),
            "versions": {name: installed[name] for name in _PACKAGES if name in installed},
            "pareto_front": [result.name for result in pareto_front(self.results)],
            "best": best and best.name,
        }

    def write(self, folder: Path) -> None:
        fields, plot = self.fields(), pareto_svg(self.results)
        pages = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
        page = pages.get_template("report.html").render(fields, report=self, plot=plot, cell=cell, columns=columns_of)
        for name, text in {"report.json": json.dumps(fields, indent=1), "report.html": page, "plot.svg": plot}.items():
            (folder / name).write_text(text + "\n", encoding="utf-8", errors="replace")
