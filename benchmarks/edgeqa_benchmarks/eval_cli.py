"""`edgeqa eval`, which a plain install can run."""

from pathlib import Path
from typing import Any

import click

import edgeqa
from edgeqa.cli import options
from edgeqa.cli.terminal import show_json
from edgeqa_export import cli as data_options


@click.command("eval")
@click.argument("file", type=options.PATH)
@click.option("--index", type=options.PATH, help="Ask this index, instead of reading the questions' own paragraphs.")
@options.model
@options.preset
@options.device
@options.threads
@data_options.limit
@data_options.regex
@data_options.held_out
@options.as_json
def evaluate(
    file: Path,
    index: Path | None,
    model: Path | None,
    preset: str,
    device: str,
    threads: int | None,
    as_json: bool,
    **selection: Any,
) -> None:
    """Score answers against known ones.

    FILE is SQuAD's JSON, or JSON lines or CSV with a question, an answer and, without --index, a context.

    \b
    Examples:
      edgeqa eval dev-v1.1.json
      edgeqa eval pairs.jsonl --index docs.eqa
    """
    from edgeqa_benchmarks.scoring import score_asking, score_reading
    from edgeqa_export.datasets import load_examples

    examples = load_examples(file, **selection)
    if index:
        with edgeqa.open(index, model=model, device=device, threads=threads) as library:
            scores = score_asking(library, examples, preset)
    else:
        with edgeqa.Reader(model, device, threads) as reader:
            scores = score_reading(reader, examples)
    if as_json:
        show_json(scores)
    else:
        click.echo("\n".join(f"{name:<18} {round(value, 3 if value < 1 else 2):,}" for name, value in scores.items()))
