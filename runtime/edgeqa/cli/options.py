"""Options that several commands share."""

from pathlib import Path

import click

from edgeqa.presets import PRESETS

PATH = click.Path(path_type=Path)

index = click.argument("index", type=PATH)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
model = click.option("--model", type=PATH, help="A folder made by `edgeqa export`, instead of the shipped model.")
device = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True, help="Where to compute."
)
threads = click.option("--threads", type=click.IntRange(1), help="Use no more threads than this.")
preset = click.option(
    "--preset", type=click.Choice(list(PRESETS)), default="balanced", show_default=True, help="How deep to look."
)
within = click.option(
    "--in",
    "within",
    multiple=True,
    metavar="NAME",
    help="Look only in this source, folder, file or document. Repeatable.",
)
