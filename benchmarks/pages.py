"""Write measured figures into the docs, between markers such as <!-- coverage -->."""

from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose first column names the rows, and whose others hold figures."""
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def rewrite_block(page: str, name: str, text: str) -> None:
    """Replace what lies between a block's two markers."""
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, rest = (DOCS / page).read_text(encoding="utf-8").split(start)
    after = rest.split(end)[1]
    (DOCS / page).write_text(f"{before}{start}\n\n{text}\n\n{end}{after}", encoding="utf-8")
