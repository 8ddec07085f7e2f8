"""Results as Markdown tables, which read well in a terminal too."""

from typing import Any

Rows = dict[str, dict[str, Any]]


def table(rows: Rows) -> str:
    columns = columns_of(rows)
    cells = [["", *columns], *([name, *(cell(row.get(c, "")) for c in columns)] for name, row in rows.items())]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def columns_of(rows: Rows) -> list[str]:
    return list(dict.fromkeys(column for row in rows.values() for column in row))


def cell(value: Any) -> str:
    if isinstance(value, tuple):  # a score with its interval
        return "{:.1f} ({:.1f} to {:.1f})".format(*value)
    if isinstance(value, list):  # a difference with its interval
        return "{:+.1f} ({:+.1f} to {:+.1f})".format(*value)
    if isinstance(value, float):
        return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 3 else 2}f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
