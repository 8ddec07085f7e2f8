"""The commands that write or check an index."""

import sys
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

import click

import edgeqa
import edgeqa_index
from edgeqa.cli import options
from edgeqa.cli.terminal import harmless, show_answers, show_json, styled
from edgeqa_index.demo import DEMO_FOLDER, DEMO_QUESTIONS
from edgeqa_index.pruning import LEVELS
from edgeqa_index.report import UNSUPPORTED, BuildReport, Progress
from edgeqa_index.schemes import SCHEMES

_NAMED_ONE_BY_ONE = 10  # files of a kind that we do not read; more are counted by suffix


@click.command()
@click.argument("sources", nargs=-1, type=options.PATH)
@click.option(
    "-o", "--output", type=options.PATH, required=True, metavar="INDEX", help="The index to create or update."
)
@click.option(
    "--scheme", type=click.Choice(SCHEMES), help="Search passages, or whole articles as DrQA does.  [default: passages]"
)
@click.option("--language", help="Picks the stemmer and stop words.  [default: english]")
@click.option("--prune", type=click.Choice(list(LEVELS)), help="Trades size against recall.  [default: default]")
@click.option("--include", multiple=True, metavar="PATTERN", help="Take only matching files. Repeatable.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out matching files and folders. Repeatable.")
@click.option("--follow-links/--no-follow-links", default=None, help="Follow links that lead out of a folder.")
@click.option("--id-field", metavar="NAME", help="The field of a record that holds its id.")
@click.option("--title-field", metavar="NAME", help="The field of a record that holds its title.")
@click.option("--text-field", metavar="NAME", help="The field of a record that holds its text.")
@click.option("--strict", is_flag=True, help="Stop at any file that cannot be read.")
@options.threads
@options.as_json
def index(
    sources: tuple[Path, ...],
    output: Path,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    as_json: bool,
    **given: Any,
) -> None:
    """Index files and folders, or update an index.

    Running it again takes in what is new or changed, and drops what has gone. With no SOURCES, it updates from
    those that the index has. An index remembers its options.

    \b
    Examples:
      edgeqa index ~/Documents -o docs.eqa --exclude "*.csv"
      edgeqa index enwiki-pages-articles.xml.bz2 -o wiki.eqa
      edgeqa index -o docs.eqa
    """
    from tqdm import tqdm

    with tqdm(unit="B", unit_scale=True, disable=None, leave=False, delay=0.3) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.bytes_total
            bar.set_postfix_str(f"{progress.documents:,} documents", refresh=False)
            bar.update(progress.bytes_done - bar.n)

        given |= {"include": include or None, "exclude": exclude or None}
        report = edgeqa_index.build(sources or None, output, progress=show, **given)
    if as_json:
        show_json(asdict(report))
    else:
        for line in _summary(report, output):
            click.echo(harmless(line))


def _summary(report: BuildReport, output: Path) -> list[str]:
    lines = [f"Moved: {old} is now {new}" for old, new in report.moved]
    foreign = [problem for problem in report.skipped if problem.reason == UNSUPPORTED]
    counted = len(foreign) > _NAMED_ONE_BY_ONE
    for problem in report.skipped:
        if not (counted and problem.reason == UNSUPPORTED):
            lines.append(
                f"Skipped {problem.file}: {problem.reason}" + problem.stale * "; its earlier text is kept, as stale"
            )
    if counted:
        kinds = Counter(PurePosixPath(problem.file).suffix.lower() or "other" for problem in foreign)
        listed = ", ".join(f"{count:,} {suffix}" for suffix, count in kinds.most_common())
        lines.append(f"Skipped {len(foreign):,} files of kinds that edgeqa does not read (--json lists them): {listed}")
    lines += [f"Note on {note.file}: {note.reason}" for note in report.notes]
    return [
        *lines,
        f"{output}: {_count(report.documents, 'document')}, {_count(report.passages, 'passage')} "
        f"({report.added:,} added, {report.updated:,} updated, {report.removed:,} removed, "
        f"{report.unchanged:,} unchanged; {_count(len(report.skipped), 'file')} skipped) in {report.seconds:.1f} s",
    ]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@click.command()
@click.argument("question", nargs=-1)
def demo(question: tuple[str, ...]) -> None:
    """Try edgeqa on a small shipped library.

    It is indexed in a temporary folder, and asked QUESTION or a few questions of its own.
    """
    with tempfile.TemporaryDirectory(prefix="edgeqa-") as folder:
        report = edgeqa_index.build([DEMO_FOLDER], Path(folder, "demo.eqa"))
        click.echo(f"Indexed {report.documents} short articles in {report.seconds:.1f} s.")
        with edgeqa.open(Path(folder, "demo.eqa")) as library:
            for text in [" ".join(question)] if question else DEMO_QUESTIONS:
                click.echo(styled(f"\n? {harmless(text)}", fg="cyan"))
                show_answers(library.ask(text, top_k=1))
    click.echo('\nNow your own:  edgeqa index FOLDER -o my.eqa  then  edgeqa ask my.eqa "QUESTION"')


@click.command()
@options.index
@click.argument("ids", nargs=-1, required=True)
def remove(index: Path, ids: tuple[str, ...]) -> None:
    """Remove documents, files, folders or sources.

    \b
    Example:
      edgeqa remove docs.eqa Documents/old/lease.pdf
    """
    removed = edgeqa_index.remove(index, ids)
    click.echo(f"Removed {_count(removed, 'document')}. `edgeqa compact` erases their text from the file.")


@click.command()
@options.index
@click.argument("source")
@click.argument("path", type=options.PATH)
def repoint(index: Path, source: str, path: Path) -> None:
    """Record that SOURCE is now at PATH."""
    edgeqa_index.repoint(index, source, path)
    click.echo(harmless(f"{source} is now {path.resolve()}"))


@click.command()
@options.index
@options.threads
def compact(index: Path, threads: int | None) -> None:
    """Rewrite INDEX without anything that was removed."""
    edgeqa_index.compact(index, threads=threads)
    click.echo(harmless(f"{index} is now {index.stat().st_size / 1e6:,.1f} MB"))


@click.command()
@options.index
def verify(index: Path) -> None:
    """Check an index or a bundle for damage."""
    problems = edgeqa_index.verify(index)
    for line in [f"{index} is damaged:", *problems[:20]] if problems else [f"{index} is sound"]:
        click.echo(harmless(line), err=bool(problems))
    sys.exit(int(bool(problems)))


@click.command()
@options.index
@click.option("-o", "--output", type=options.PATH, required=True, metavar="FOLDER", help="A new folder.")
@options.model
def bundle(index: Path, output: Path, model: Path | None) -> None:
    """Pack an index and a model into one folder.

    `ask`, `serve` and `edgeqa.open` take that folder, from read-only media too.
    """
    edgeqa_index.bundle(index, output, model=model)
    click.echo(harmless(f'Wrote {output}. Ask it with: edgeqa ask {output} "QUESTION"'))
