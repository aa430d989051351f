"""Show a document as HTML that needs nothing from the network."""

import math
from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from beyondchance._utils.messages import printable
from beyondchance.report.document import Bar, Document, Plot, Text


def render(document: Document, whole_page: bool) -> str:
    """A complete page with plots, or a light fragment to sit inside another page."""
    template = _environment().get_template("page.html" if whole_page else "report.html")
    return template.render(
        document=document, whole_page=whole_page, version=version("beyondchance")
    )


def _svg(plot: Plot) -> Markup:
    from beyondchance.report.renderers.figures import as_svg

    return Markup(as_svg(plot))  # matplotlib has escaped the text in it


def _finalize(value: Any) -> Any:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("beyondchance.report.renderers"),
        autoescape=True,
        finalize=_finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"svg": _svg, "share": lambda share: f"{share:.2%}"}
    environment.tests |= {
        "bar": lambda cell: isinstance(cell, Bar),
        "rich_text": lambda cell: isinstance(cell, Text),
        "nan": math.isnan,
    }
    return environment
