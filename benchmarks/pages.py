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


def duration(seconds: float) -> str:
    """A time to three digits."""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print each row as it is measured, and then put the table on the performance page."""
    measured = []
    for row in rows:
        print(*row, sep=" | ", flush=True)
        measured.append(row)
    rewrite_block("performance.md", name, markdown_table(header, measured))
