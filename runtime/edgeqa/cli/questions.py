"""Where questions come from when none is given: a prompt, or a pipe."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import suppress

import click

_READ_BYTES = 4096  # about a hundred questions: enough to fill the threads, and the answers still flow


def prompted() -> Iterator[list[str]]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` its editing and history, which stays in memory)
    click.echo("Ask a question. Ctrl-D or Ctrl-C ends.", err=True)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if question := input("? ").strip():
                yield [question]
    click.echo(err=True)


def piped() -> Iterator[list[str]]:
    """All the whole lines that have arrived, so that a program may write one question and wait for its answer."""
    stream = sys.stdin.buffer
    assert isinstance(stream, io.BufferedIOBase)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("replace"), translate=True)
    held = ""
    while data := stream.read1(_READ_BYTES):
        *lines, rest = decoder.decode(data).split("\n")
        if lines:
            lines[0], held = held + lines[0], ""
            yield [line.strip() for line in lines if line.strip()]
        held += rest
    if last := (held + decoder.decode(b"", final=True)).strip():
        yield [last]
