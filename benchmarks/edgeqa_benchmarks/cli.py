"""`edgeqa bench` and its subcommands."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from edgeqa.cli import options
from edgeqa.cli.terminal import harmless, show_json
from edgeqa.extras import needs_extra
from edgeqa.presets import PRESETS
from edgeqa_benchmarks.tables import table
from edgeqa_export import cli as data_options
from edgeqa_export.recipes import DEFAULT_TAGGER
from edgeqa_index.pruning import LEVELS

Tables = dict[str, Any]

_PAPER_PARTS = ("retrieval", "reader", "ablations", "regimes", "default")
_PRECISIONS = ("pytorch", *data_options.PRECISIONS)
_POSITIVE = click.FloatRange(0, min_open=True)


@click.group()
def bench() -> None:
    """Measure models, and edgeqa beside its peers.

    All but `models` need DATA, a folder with wikipedia/, qa/ and formats/, as docs/benchmarks.md describes.
    """


def _several(name: str, kind: Any, help: str, default: tuple[str, ...] = ()) -> Callable[..., Any]:
    plural = name.removesuffix("s") + "s"
    return click.option(f"--{name}", plural, type=kind, multiple=True, default=default, help=f"Repeatable.  [{help}]")


@bench.command("models")
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("--data", type=options.PATH, metavar="FILE", help="Questions: SQuAD's JSON, JSON lines or CSV.")
@click.option("--index", type=options.PATH, help="Ask this index, instead of reading the questions' own contexts.")
@click.option("--quick", is_flag=True, help="Fewer questions and rounds, one preset, and all cores only.")
@click.option("-o", "--output", type=options.PATH, required=True, metavar="FOLDER", help="For the report.")
@_several("precision", click.Choice(_PRECISIONS), "default: all; fp32 is always run", _PRECISIONS)
@_several("device", click.Choice(["cpu", "cuda"]), "default: both", ("cpu", "cuda"))
@_several("threads", click.IntRange(1), "default: 1 and all cores")
@_several("preset", click.Choice(list(PRESETS)), "default: all, over an index")
@click.option("--limit", type=click.IntRange(1), help="Evenly spaced questions.  [default: 600; 48 with --quick]")
@click.option("--max-ms", type=_POSITIVE, help="Name the most accurate variant with at most this median time.")
@click.option("--max-mb", type=_POSITIVE, help="Name the most accurate variant with at most this size on disk.")
@data_options.regex
@options.as_json
def compare_models(output: Path, as_json: bool, **request: Any) -> None:
    """Compare PyTorch, fp32, fp16, int8 and int4.

    MODEL is a run, a model folder, a Hugging Face QA model, or "shipped", the default. Without --data, the demo
    library is asked.

    \b
    Examples:
      edgeqa bench models --quick -o report
      edgeqa bench models shipped deepset/tinyroberta-squad2 --data questions.csv --max-ms 30 -o report
    """
    with needs_extra("bench,train", "`edgeqa bench models`"):
        from edgeqa_benchmarks.models.running import Request, bench_models

    report = bench_models(Request(**request), output)
    report.write(output)
    if as_json:
        show_json(report.fields())
    else:
        lines = [*report.text().split("\n"), "", f"Wrote report.html, report.json and plot.svg in {output}"]
        click.echo("\n".join(map(harmless, lines)))


def _benchmark(extra: str) -> Callable[[Callable[..., Tables]], click.Command]:
    """A subcommand of `bench` that takes a workspace, and whose tables are printed."""

    def register(measure: Callable[..., Tables]) -> click.Command:
        @bench.command()
        @click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
        @click.option(
            "-o", "--output", type=options.PATH, required=True, metavar="FOLDER", help="For indexes and caches."
        )
        @options.as_json
        @wraps(measure)
        def command(data: Path, output: Path, as_json: bool, **given: Any) -> None:
            with needs_extra(extra, f"`edgeqa bench {measure.__name__}`"):
                from edgeqa_benchmarks.measuring import machine
                from edgeqa_benchmarks.workspace import Workspace

                output.mkdir(parents=True, exist_ok=True)
                tables = measure(Workspace(data.resolve(), output.resolve()), **given)
            if as_json:
                show_json({"machine": machine()} | tables)
            else:
                click.echo("\n\n".join([machine(), *(f"{title}\n\n{table(rows)}" for title, rows in tables.items())]))

        return command

    return register


def _limit(default: int) -> Callable[[Callable[..., Tables]], Callable[..., Tables]]:
    return click.option(
        "--limit", type=click.IntRange(1), default=default, show_default=True, help="Questions from each set."
    )


@_benchmark("peers")
@_limit(200)
@click.option("--timed", type=click.IntRange(1), default=100, show_default=True, help="Questions that are timed.")
@options.model
def peers(workspace: Any, limit: int, timed: int, model: Path | None) -> Tables:
    """Accuracy and speed beside Haystack."""
    from edgeqa_benchmarks.answer_bench import bench_answers

    return bench_answers(workspace, limit, timed, model)


@_benchmark("bench")
@_limit(1000)
@click.option("--prune", type=click.Choice(list(LEVELS)), multiple=True, help="Levels to build.  [default: all]")
def index(workspace: Any, limit: int, prune: tuple[str, ...]) -> Tables:
    """Build, size, search and recall beside tantivy and bm25s."""
    from edgeqa_benchmarks.index_bench import bench_index

    return bench_index(workspace, list(prune or LEVELS), limit)


@_benchmark("bench")
@click.option("--times", type=click.IntRange(2, 26), default=10, show_default=True, help="Multiples of the corpus.")
@click.option("--files", type=click.IntRange(1), default=10_000, show_default=True, help="Files in the folder.")
@click.option("--crates", type=click.IntRange(1), default=800_000, show_default=True, help="One-line records.")
def scale(workspace: Any, times: int, files: int, crates: int) -> Tables:
    """Large and awkward builds, and updates."""
    from edgeqa_benchmarks.scale_bench import bench_scale

    return bench_scale(workspace, times, files, crates)


@_benchmark("bench,docs,zim")
@click.option("--repeats", type=click.IntRange(1), default=2, show_default=True, help="The best time is kept.")
def formats(workspace: Any, repeats: int) -> Tables:
    """Speed of each format beside its bare library."""
    from edgeqa_benchmarks.format_bench import bench_formats

    return bench_formats(workspace, repeats)


@_benchmark("bench,serve")
@click.option("--seconds", type=click.IntRange(1), default=60, show_default=True, help="How long the load lasts.")
def http(workspace: Any, seconds: int) -> Tables:
    """The cost of HTTP, and eight clients during updates."""
    from edgeqa_benchmarks.http_bench import bench_http

    return bench_http(workspace, seconds)


@_benchmark("bench,docs,zim,serve,train")
@click.option("--files", type=click.IntRange(2), default=10_000, show_default=True, help="In the large folder.")
@click.option("--export", "large_model", default="deepset/tinyroberta-squad2", show_default=True, help="A large model.")
def interfaces(workspace: Any, files: int, large_model: str) -> Tables:
    """Each feature through Python, the command line and HTTP."""
    from edgeqa_benchmarks.interface_bench import bench_interfaces

    return bench_interfaces(workspace, files, large_model)


@_benchmark("bench")
@options.model
def stages(workspace: Any, model: Path | None) -> Tables:
    """Where the time of a question goes."""
    from edgeqa_benchmarks.stage_bench import bench_stages

    return bench_stages(workspace, model)


@_benchmark("bench,train,tags")
@click.option("--part", "parts", type=click.Choice(_PAPER_PARTS), multiple=True, help="Repeatable.  [default: all]")
@click.option("--vectors", metavar="FILE", help="Word vectors in GloVe's format.")
@click.option("--tagger", default=DEFAULT_TAGGER, show_default=True, help="A spaCy pipeline's name or folder.")
@click.option("--epochs", type=_POSITIVE, default=4, show_default=True, help="For the full reader.")
@click.option("--short-epochs", type=_POSITIVE, default=0.5, show_default=True, help="For each other reader.")
@click.option("--regime-questions", type=click.IntRange(2), default=6000, show_default=True, help="For each regime.")
@_limit(100)
def paper(workspace: Any, parts: tuple[str, ...], limit: int, **budget: Any) -> Tables:
    """The experiments of the DrQA paper."""
    from edgeqa_benchmarks.paper_bench import bench_paper
    from edgeqa_benchmarks.paper_models import PaperModels

    return bench_paper(PaperModels(workspace, **budget), list(parts or _PAPER_PARTS), limit)
