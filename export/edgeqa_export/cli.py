"""The commands that make models: train, distant, teach, export and calibrate."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

import edgeqa
from edgeqa.cli import options
from edgeqa.extras import needs_extra
from edgeqa_export.plan import Plan
from edgeqa_export.recipes import DEFAULT_TAGGER, DRQA_FEATURES, RECIPES

PRECISIONS = ("fp32", "fp16", "int8", "int4")

data_files = click.option(
    "--data", type=options.PATH, multiple=True, required=True, metavar="FILE...", help="Question files."
)
more_files = click.argument("more", nargs=-1, type=options.PATH, metavar="")  # lets one --data take several
limit = click.option("--limit", type=click.IntRange(1), help="Use this many evenly spaced questions of each file.")
regex = click.option("--regex", is_flag=True, help="Answers are regular expressions (assumed for CuratedTREC).")
held_out = click.option("--held-out", is_flag=True, help="Use only the slice that training leaves out.")


@click.command()
@click.option(
    "--recipe", type=click.Choice(list(RECIPES)), required=True, help="Our reader or ranker, or DrQA's reader."
)
@data_files
@more_files
@click.option("-o", "--output", type=options.PATH, required=True, metavar="RUN", help="The run's folder.")
@click.option("--init", metavar="MODEL", help='Start from a run, a model folder, a hub name, or "shipped".')
@click.option("--max-minutes", type=click.FloatRange(0, min_open=True), help="Fit the run into this time.")
@click.option("--epochs", type=click.FloatRange(0, min_open=True), default=3, show_default=True, help="At most.")
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True), help="Instead of the recipe's peak rate.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the order and cropping of examples.")
@click.option("--vectors", metavar="FILE", help="For drqa: word vectors in GloVe's format.")
@click.option(
    "--without", type=click.Choice(DRQA_FEATURES), multiple=True, help="For drqa: a feature to switch off. Repeatable."
)
@click.option(
    "--tagger", default=DEFAULT_TAGGER, show_default=True, help="For drqa: a spaCy pipeline's name or folder."
)
@options.device
def train(data: tuple[Path, ...], more: tuple[Path, ...], output: Path, device: str, **plan: Any) -> None:
    """Train a reader or a ranker in PyTorch.

    Repeat the command to resume a run that was stopped.

    \b
    Examples:
      edgeqa train --recipe minilm --data squad-train.json -o run --max-minutes 60
      edgeqa train --recipe drqa --data squad-train.json -o run --vectors glove.840B.300d.txt
    """
    with needs_extra("train", "`edgeqa train`"):
        from edgeqa_export import training

        record = training.train(Plan(data=[str(path) for path in data + more], **plan), output, device)
    click.echo(f"Trained on {record['questions']:,} questions. Next: edgeqa export {output} -o MODEL")


@click.command()
@options.index
@click.argument("questions", type=options.PATH)
@click.option("-o", "--output", type=options.PATH, required=True, metavar="FILE", help="The JSON lines to write.")
@limit
@regex
def distant(index: Path, questions: Path, output: Path, limit: int | None, regex: bool) -> None:
    """Turn questions and answers into training data.

    \b
    Example:
      edgeqa distant docs.eqa pairs.jsonl -o train.jsonl
    """
    from tqdm import tqdm

    from edgeqa_export.datasets import Example, load_examples, write_examples
    from edgeqa_export.distant import supervise

    _check_not_input(output, index, questions)
    examples = load_examples(questions, limit, regex)
    with edgeqa.open(index) as library, tqdm(total=len(examples), disable=None, unit=" questions") as bar:

        def supervised(example: Example) -> Example | None:
            bar.update()
            return supervise(library, example)

        found = library.reader.workers.map(supervised, examples)
    written = write_examples(filter(None, found), output)
    click.echo(f"Found passages for {written:,} of {len(examples):,} questions, and wrote them to {output}")


@click.command()
@click.argument("teacher", type=options.PATH)
@click.argument("data", type=options.PATH)
@click.option("-o", "--output", type=options.PATH, required=True, metavar="FILE", help="The JSON lines to write.")
@limit
@options.device
def teach(teacher: Path, data: Path, output: Path, limit: int | None, device: str) -> None:
    """Add a stronger model's answers to training data.

    Training on the result distils that model.

    \b
    Example:
      edgeqa export deepset/tinyroberta-squad2 -o teacher
      edgeqa teach teacher train.jsonl -o taught.jsonl
    """
    from tqdm import tqdm

    from edgeqa_export import teaching
    from edgeqa_export.datasets import load_with_passages, write_examples

    _check_not_input(output, data)
    examples = load_with_passages(data, limit)
    taught = tqdm(teaching.teach(teacher, examples, device), total=len(examples), disable=None, unit=" questions")
    click.echo(f"Wrote {write_examples(taught, output):,} questions, with {teacher}'s answers, to {output}")


@click.command()
@click.argument("source", metavar="RUN_OR_HUB_NAME")
@click.option("-o", "--output", type=options.PATH, required=True, metavar="MODEL", help="The model folder to write.")
@click.option("--precision", type=click.Choice(PRECISIONS), default="int8", show_default=True, help="Of the weights.")
@click.option("--ranker", metavar="RUN", help='A ranker with the same vocabulary: a run, a model folder, or "shipped".')
@click.option("--language", "languages", multiple=True, help="What the model reads, if not English. Repeatable.")
def export(source: str, output: Path, precision: str, ranker: str | None, languages: tuple[str, ...]) -> None:
    """Convert a run or a Hugging Face QA model to ONNX.

    \b
    Examples:
      edgeqa export run --ranker shipped -o my-model
      edgeqa export deepset/tinyroberta-squad2 -o tinyroberta --precision fp32
    """
    with needs_extra("train", "`edgeqa export`"):
        from edgeqa_export import exporting

        errors = exporting.export(source, output, precision, ranker, list(languages))
    for graph, error in errors.items():
        click.echo(f"{graph}: logits within {error:.2%} of PyTorch's")
    click.echo(f"Wrote {output}. Next: edgeqa calibrate {output} --data FILE")


@click.command()
@click.argument("model", type=options.PATH)
@data_files
@more_files
@click.option("--index", type=options.PATH, help="Ask this index, instead of reading the questions' own passages.")
@held_out
@limit
@regex
def calibrate(
    model: Path, data: tuple[Path, ...], more: tuple[Path, ...], index: Path | None, **selection: Any
) -> None:
    """Fit a model's confidence to known answers.

    Use questions that the model was not trained on.

    \b
    Example:
      edgeqa calibrate my-model --data pairs.jsonl --index docs.eqa
    """
    with needs_extra("train", "`edgeqa calibrate`"):
        from edgeqa_export import calibration
    from edgeqa_export.datasets import load_examples

    examples = [example for path in data + more for example in load_examples(path, **selection)]
    with ExitStack() as stack:
        library = stack.enter_context(edgeqa.open(index)) if index else None
        fitted = calibration.calibrate(model, examples, stack.enter_context(edgeqa.Reader(model)), library)
    click.echo(f"Calibrated {model} on {len(examples):,} questions; its threshold is {fitted.threshold:.2f}")


def _check_not_input(output: Path, *inputs: Path) -> None:
    if output.exists() and any(output.samefile(given) for given in inputs if given.exists()):
        raise edgeqa.InputError(f"{output} is one of the inputs: choose another -o")
