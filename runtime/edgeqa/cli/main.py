"""The `edgeqa` command. The other packages add theirs through entry points, which load only when needed."""

import io
import os
import sys
from functools import cache
from typing import Any

import click

from edgeqa.cli import commands
from edgeqa.cli.terminal import harmless
from edgeqa.errors import EdgeQAError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *_added()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and cmd_name in _added():
            self.add_command(_added()[cmd_name].load(), cmd_name)
        return self.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except MemoryError:
            raise click.ClickException("out of memory; --threads 1 needs the least") from None
        except (EdgeQAError, OSError) as error:
            raise click.ClickException("\n".join(map(harmless, str(error).split("\n")))) from error


@cache
def _added() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="edgeqa.commands")}


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="edgeqa")
def main() -> None:
    """Answer questions from your own documents, offline, with the exact words and their source.

    \b
    Examples:
      edgeqa demo
      edgeqa index ~/Documents -o docs.eqa
      edgeqa ask docs.eqa "When does the lease end?"
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we multiply no matrices in numpy; its threads cost start-up
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


for command in (commands.ask, commands.search, commands.info, commands.serve):
    main.add_command(command)
