"""Inputs that are made from the corpus, for measuring size and formats."""

import csv
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import orjson

_RESPELLED = 0.01  # of all letter pairs, the rarest; more grows the vocabulary faster, and reaches commoner words
_STRUCTURE = [*pairwise(b"id"), *pairwise(b"title"), *pairwise(b"text")] + [
    (a, b) for a in b"abcdefu" for b in b"abcdef"
]


def write_multiple(corpus: Path, folder: Path, times: int) -> None:
    """Copies of the corpus, each with its rare words spelled differently, so that the vocabulary grows too."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(corpus.glob("*.jsonl")):
        data = np.fromfile(path, np.uint8)
        pairs = data[:-1].astype(np.uint16) << 8 | data[1:]
        counts = np.zeros((256, 256), np.int64)
        counts[97:123, 97:123] = np.bincount(pairs, minlength=1 << 16).reshape(256, 256)[97:123, 97:123]
        counts[tuple(np.transpose(_STRUCTURE))] = 0
        order = counts.ravel().argsort()
        rare = np.zeros(1 << 16, bool)
        rare[order[counts.ravel()[order].cumsum() < _RESPELLED * counts.sum()]] = True
        places = np.flatnonzero((rare & (counts.ravel() > 0))[pairs]) + 1
        letters = data[places] - 97
        for copy in range(times):
            data[places] = (letters + copy) % 26 + 97
            renamed = data.tobytes().replace(b'{"id": "', b'{"id": "%d ' % copy)
            (folder / f"{copy}-{path.name}").write_bytes(renamed)


def articles(corpus: Path) -> Iterator[dict[str, str]]:
    for path in sorted(corpus.glob("*.jsonl"), reverse=True):
        with path.open("rb") as file:
            yield from map(orjson.loads, file)


def write_one_text(corpus: Path, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(article["text"] + "\n\n" for article in articles(corpus))


def write_many_files(corpus: Path, folder: Path, count: int, suffix: str, form: str) -> None:
    """One article to a file. `form` is a format string over its title and text."""
    for number, article in enumerate(islice(articles(corpus), count)):
        (path := folder / str(number % 100) / f"{number}{suffix}").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(form.format_map(article), encoding="utf-8")


def write_crates(path: Path, count: int) -> None:
    with path.open("wb") as file:
        file.writelines(orjson.dumps({"id": n, "text": crate_fact(n)}) + b"\n" for n in range(count))


def crate_fact(number: int) -> str:
    return f"Crate {number} was stored in shed {number * 7919 % 97}."


def write_formats(corpus: Path, folder: Path, count: int = 500) -> None:
    """The same articles in each format that the sample files lack, or have only in miniature."""
    import pptx

    folder.mkdir(parents=True, exist_ok=True)
    many = list(islice(articles(corpus), count))
    few = many[: 1 + count // 17]
    (folder / "a.txt").write_text("\n\n".join(article["text"] for article in many), encoding="utf-8")
    (folder / "a.jsonl").write_bytes(b"\n".join(map(orjson.dumps, many)))
    (folder / "a.json").write_bytes(orjson.dumps(many, option=orjson.OPT_INDENT_2))
    (folder / "a.md").write_text("".join(f"## {a['title']}\n\n{a['text']}\n\n" for a in few), encoding="utf-8")
    (folder / "a.rst").write_text(
        "".join(f"{a['title']}\n{'=' * 200}\n\n{a['text']}\n\n" for a in few), encoding="utf-8"
    )
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(many[0]), *(article.values() for article in many)])
    deck = pptx.Presentation()
    for article in many[: 1 + count // 5]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = article["title"], article["text"][:500]
    deck.save(str(folder / "a.pptx"))
