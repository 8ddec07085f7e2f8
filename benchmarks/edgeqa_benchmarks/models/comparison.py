"""What the variants answered and how fast, into figures."""

from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import numpy as np

from edgeqa_benchmarks.measuring import mean_with_interval, megabytes_on_disk
from edgeqa_benchmarks.models.rounds import Outcome
from edgeqa_benchmarks.models.variants import REFERENCE, Variant
from edgeqa_export.answers import exact_match, f1
from edgeqa_export.datasets import Example


@dataclass(frozen=True)
class Result:
    name: str
    model: str
    precision: str
    restored_from: str
    device: str
    threads: int
    preset: str
    reference: str  # the variant that it is compared with
    score: float  # F1 or, without gold answers, agreement with the reference
    accuracy: dict[str, Any]
    cost: dict[str, float]
    changes: list[dict[str, Any]]


def _names(variants: list[Variant]) -> dict[Variant, str]:
    """Each with the settings that set it apart from the others that run on its device."""

    def name(variant: Variant) -> str:
        beside = [other for other in variants if other.device == variant.device]
        parts = [f"{variant.form.model} {variant.form.label}"]
        if variant.device != "cpu":
            parts.append(variant.device)
        if any(other.threads != variant.threads for other in beside):
            parts.append(f"{variant.threads} thread{'s' * (variant.threads > 1)}")
        if any(other.preset != variant.preset for other in beside):
            parts.append(variant.preset)
        return ", ".join(parts)

    return {variant: name(variant) for variant in variants}


def compare(outcomes: dict[Variant, Outcome], examples: list[Example]) -> tuple[list[Result], dict[str, list[str]]]:
    """The results of the variants that ran, and the names of the others by the reason."""
    names, ran = _names(list(outcomes)), [variant for variant, outcome in outcomes.items() if not outcome.problem]
    results = []
    for variant in ran:
        alike = [v for v in ran if v.form.model == variant.form.model and replace(v, form=variant.form) == variant]
        reference = next((v for v in alike if v.form.precision == REFERENCE), alike[0])
        accuracy, changes = _accuracy(outcomes[variant].answers, outcomes[reference].answers, examples)
        score = accuracy["F1"][0] if "F1" in accuracy else accuracy["agreement %"][0]
        form = variant.form
        settings = (form.model, form.precision, form.restored_from, variant.device, variant.threads, variant.preset)
        cost = _cost(outcomes[variant]) | {"size MB": megabytes_on_disk(form.folder)}
        results.append(Result(names[variant], *settings, names[reference], score, accuracy, cost, changes))
    not_run: dict[str, list[str]] = {}
    for variant, outcome in outcomes.items():
        if outcome.problem:
            not_run.setdefault(outcome.problem, []).append(names[variant])
    return results, not_run


def _accuracy(
    answers: list[tuple[str, bool]], reference: list[tuple[str, bool]], examples: list[Example]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """An answer has changed if any character has, or if it has crossed the threshold of "not found"."""
    gold = any(example.answers for example in examples)
    guessing = all(example.answers for example in examples) or not gold  # as `edgeqa eval` does
    texts, before = ([text * (found or guessing) for text, found in given] for given in (answers, reference))
    changed = [a != b or now[1] != then[1] for a, b, now, then in zip(texts, before, answers, reference, strict=True)]
    figures: dict[str, Any] = {}
    if gold:
        for name, measure in (("EM", exact_match), ("F1", f1)):
            ours, theirs = (100.0 * np.array(list(map(measure, given, examples))) for given in (texts, before))
            figures[name] = tuple(mean_with_interval([ours]))
            figures[f"{name} less fp32's"] = mean_with_interval([ours - theirs])
    else:
        figures["agreement %"] = tuple(mean_with_interval([100.0 - 100.0 * np.array(changed)]))
    figures["changed %"] = 100 * sum(changed) / len(changed)
    figures["to not found"] = sum(then[1] and not now[1] for now, then in zip(answers, reference, strict=True))
    changes = [
        {"question": example.question, "gold": example.answers}
        | {key: {"text": text, "found": found} for key, (text, found) in (("before", then), ("after", now))}
        for example, now, then, differs in zip(examples, answers, reference, changed, strict=True)
        if differs
    ]
    return figures, changes


def _cost(outcome: Outcome) -> dict[str, float]:
    middle = median(outcome.milliseconds)
    return {
        "median ms": middle,
        "p95 ms": float(np.percentile(outcome.milliseconds, 95)),
        "questions/s": outcome.together / outcome.together_seconds if outcome.together else 1000 / middle,
        "cold start s": median(outcome.cold_starts),
        "peak MB": outcome.peak_megabytes,
    }


def pareto_front(results: list[Result]) -> list[Result]:
    """Those that nothing beats in both speed and score, fastest first."""
    front: list[Result] = []
    for result in sorted(results, key=lambda result: (result.cost["median ms"], -result.score)):
        if not front or result.score > front[-1].score:
            front.append(result)
    return front


def best_within(results: list[Result], max_ms: float | None, max_mb: float | None) -> Result | None:
    """The most accurate, and of equals the fastest."""
    limits = {"median ms": max_ms, "size MB": max_mb}
    fitting = [r for r in results if all(most is None or r.cost[name] <= most for name, most in limits.items())]
    return pareto_front(fitting)[-1] if fitting else None
