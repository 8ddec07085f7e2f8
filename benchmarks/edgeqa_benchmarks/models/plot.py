"""Accuracy against latency, with the Pareto front."""

import io

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from edgeqa_benchmarks.models.comparison import Result, pareto_front

_MARKERS = {"pytorch": "X", "fp32": "s", "fp16": "D", "int8": "o", "int4": "^"}
_LEAST_RANGE = 5  # points; a tighter axis would make noise look like a difference
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "edgeqa", "text.parse_math": False, "font.size": 10}


def pareto_svg(results: list[Result]) -> str:
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        drawn = io.StringIO()
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        _figure(results).savefig(drawn, format="svg", metadata=metadata)
    return "<svg" + drawn.getvalue().partition("<svg")[2]


def _figure(results: list[Result]) -> Figure:
    figure = Figure((9, 4.6), layout="constrained")
    scored = "F1" if "F1" in results[0].accuracy else "agreement with fp32, %"
    axes = figure.add_subplot(xscale="log", xlabel="median milliseconds a question", ylabel=scored)
    colours = {model: f"C{number}" for number, model in enumerate(dict.fromkeys(r.model for r in results))}
    front = pareto_front(results)
    line = axes.step([r.cost["median ms"] for r in front], [r.score for r in front], "--", where="post", color="0.6")
    for result in results:
        look = {"color": colours[result.model], "marker": _MARKERS[result.precision], "edgecolors": "white"}
        axes.scatter(result.cost["median ms"], result.score, s=70, zorder=3, **look)  # type: ignore[arg-type]
    axes.margins(0.12)
    axes.set_ylim(bottom=min(axes.get_ylim()[0], front[-1].score - _LEAST_RANGE))
    axes.set_ylim(top=front[-1].score + (front[-1].score - axes.get_ylim()[0]) / 10)
    labelled_at, height = float("-inf"), axes.get_ylim()[1] - axes.get_ylim()[0]
    for result in front:
        if result.score - labelled_at > height / 16:  # closer labels would overlap
            place, labelled_at = (result.cost["median ms"], result.score), result.score
            axes.annotate(result.name, place, (0, 9), textcoords="offset points", ha="center", fontsize=8.5)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    keys = [(model, Line2D([], [], color=colour, linewidth=6)) for model, colour in colours.items()]
    for precision in dict.fromkeys(result.precision for result in results):
        key = Line2D([], [], color="0.3", marker=_MARKERS[precision], linestyle="")
        keys.append((precision.replace("pytorch", "PyTorch"), key))
    labels, handles = zip(*keys, ("Pareto front", line[0]), strict=True)
    figure.legend(handles, labels, loc="outside right upper", frameon=False)
    return figure
