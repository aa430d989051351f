"""Show a document as HTML that needs nothing from the network."""

import math
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from beyondchance._utils import printable
from beyondchance.report.document import Bar, Document, Plot, Text


def _svg(plot: Plot) -> Markup:
    from beyondchance.report.renderers.figures import as_svg, draw

    return Markup(
        as_svg(draw(plot, titled=False), plot.kind)
    )  # matplotlib has escaped the text in it


_ENVIRONMENT = Environment(
    loader=PackageLoader("beyondchance.report.renderers"),
    autoescape=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {"svg": _svg, "share": lambda share: f"{share:.2%}"}
_ENVIRONMENT.tests |= {
    "bar": lambda cell: isinstance(cell, Bar),
    "rich_text": lambda cell: isinstance(cell, Text),
    "nan": math.isnan,
}


def render(document: Document, whole_page: bool) -> str:
    """A complete page with plots, or a light fragment to sit inside another page."""
    page = _ENVIRONMENT.get_template("page.html" if whole_page else "report.html")
    return page.render(document=document, whole_page=whole_page, version=version("beyondchance"))
