"""The commands that read an index: ask, search, info and serve."""

import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

import edgeqa
from edgeqa.cli import options
from edgeqa.cli.questions import piped, prompted
from edgeqa.cli.terminal import harmless, show_answers, show_hits, show_json, styled
from edgeqa.errors import InputError
from edgeqa.extras import needs_extra
from edgeqa.results import Answer
from edgeqa.wire import answers_object, hits_object


@click.command()
@options.index
@click.argument("question", nargs=-1)
@click.option("--top", type=click.IntRange(1), default=3, show_default=True, help="The most answers to give.")
@options.as_json
@options.preset
@click.option("--min-confidence", type=click.FloatRange(0, 1), help="Drop answers below this; 0 gives the best guess.")
@options.within
@options.model
@options.device
@options.threads
def ask(
    index: Path,
    question: tuple[str, ...],
    top: int,
    as_json: bool,
    preset: str,
    min_confidence: float | None,
    within: tuple[str, ...],
    model: Path | None,
    device: str,
    threads: int | None,
) -> None:
    """Answer QUESTION from INDEX.

    With no QUESTION, open a prompt, or answer one question a line from a pipe.

    \b
    Examples:
      edgeqa ask docs.eqa "When does the lease end?"
      edgeqa ask docs.eqa --in Documents/manuals --preset accurate
      edgeqa ask docs.eqa --json < questions.txt
    """
    with edgeqa.open(index, model=model, device=device, threads=threads) as library:
        if not library.reader.calibrated:
            click.echo("This model is not calibrated, so its confidences are rough: see `edgeqa calibrate`.", err=True)
        library.search("", within=within or None)  # a wrong name is an error once, not for every question
        asking = partial(library.ask, top_k=top, preset=preset, min_confidence=min_confidence, within=within or None)
        if question:
            _show(" ".join(question), asking(" ".join(question)), as_json)
            return

        def attempt(text: str) -> list[Answer] | InputError:
            try:
                return asking(text)
            except InputError as error:
                return error

        interactive, failed = sys.stdin.isatty(), False
        for batch in prompted() if interactive else piped():
            outcomes = library.reader.workers.map(attempt, batch) if len(batch) > 1 else map(attempt, batch)
            for text, outcome in zip(batch, outcomes, strict=True):
                if not as_json and not interactive:
                    click.echo(styled(f"? {harmless(text)}", fg="cyan"))
                _show(text, outcome, as_json)
                if not as_json:
                    click.echo()
                failed |= isinstance(outcome, InputError)
    sys.exit(int(failed and not interactive))


def _show(question: str, outcome: list[Answer] | InputError, as_json: bool) -> None:
    if isinstance(outcome, InputError):
        click.echo(f"Error: {harmless(str(outcome))}", err=True)
        if as_json:
            show_json(answers_object(question, []) | {"error": str(outcome)})
    elif as_json:
        show_json(answers_object(question, outcome))
    else:
        show_answers(outcome)


@click.command()
@options.index
@click.argument("words", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, help="The most passages to give.")
@options.as_json
@options.within
def search(index: Path, words: tuple[str, ...], top: int, as_json: bool, within: tuple[str, ...]) -> None:
    """Find the passages that best match WORDS.

    \b
    Example:
      edgeqa search docs.eqa boiler warranty --top 10
    """
    with edgeqa.open(index) as library:
        hits = library.search(" ".join(words), top, within=within or None)
    if as_json:
        show_json(hits_object(" ".join(words), hits))
    else:
        show_hits(hits)


@click.command()
@options.index
@options.as_json
def info(index: Path, as_json: bool) -> None:
    """Show what INDEX holds, and its sources."""
    with edgeqa.open(index) as library:
        found = library.info()
    if as_json:
        show_json(asdict(found))
        return
    click.echo(
        f"documents  {found.documents:,}\npassages   {found.passages:,}\nsegments   {found.segments}\n"
        f"size       {found.bytes / 1e6:,.1f} MB\nlanguage   {found.language}\nprune      {found.prune}\n"
        f"scheme     {found.scheme}\nformat     {found.format}"
    )
    for source in found.sources:
        click.echo(harmless(f"source     {source.name}  {source.path}  (files: {source.files:,})"))


@click.command()
@options.index
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs a token.")
@click.option("--token", envvar="EDGEQA_TOKEN", show_envvar=True, help="The secret that clients must present.")
@options.model
@options.device
@options.threads
def serve(
    index: Path, port: int, host: str, token: str | None, model: Path | None, device: str, threads: int | None
) -> None:
    """Serve a local page and a JSON API over INDEX.

    \b
    Example:
      edgeqa serve docs.eqa --port 8765
    """
    with needs_extra("serve", "`edgeqa serve`"):
        from edgeqa.server.running import run
    with edgeqa.open(index, model=model, device=device, threads=threads) as library:
        run(library, host, port, token, lambda address: click.echo(f"Serving on {address} (Ctrl-C ends)"))
