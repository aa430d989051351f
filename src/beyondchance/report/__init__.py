"""Results for people. A layout makes a document of a result, and a renderer shows that."""

import io
from typing import TYPE_CHECKING

from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import listing, quote, suggestion
from beyondchance.evaluation.results.result import Result
from beyondchance.report.layouts import lay_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def as_text(result: Result) -> str:
    """The terminal report, without colour."""
    from rich.console import Console

    from beyondchance.report.renderers.terminal import show

    text = io.StringIO()
    show(lay_out(result), Console(file=text, width=80, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().strip().splitlines())


def as_page(result: Result) -> str:
    """The whole report as one HTML file."""
    from beyondchance.report.renderers.html import render

    return render(lay_out(result), whole_page=True)


def as_fragment(result: Result) -> str:
    """The verdict, tables and findings, for a notebook."""
    from beyondchance.report.renderers.html import render

    return render(lay_out(result), whole_page=False)


def as_figure(result: Result, kind: str | None, ax: "Axes | None") -> "Figure":
    """One of the report's plots."""
    from beyondchance.report.renderers.figures import draw

    plots = {plot.kind: plot for plot in lay_out(result).plots}
    if kind is not None and kind not in plots:
        raise InputError(
            f"This result has no {quote(kind)} plot.{suggestion(kind, plots)} "
            f"It has {listing(plots, 20)}."
        )
    return draw(plots[kind or next(iter(plots))], ax)
