"""Show a document in a terminal. Everything goes in as `Text`, so no markup is ever read."""

import io
import math
import sys
from dataclasses import astuple

from rich import box
from rich.console import Console, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text as Styled

from beyondchance._utils import in_sentence, join, printable
from beyondchance.report.document import Bar, Cell, Document, ReportTable, Section, Text

_TONES = {"good": "bold blue", "unsure": "bold yellow", "bad": "bold red"}
_BAR_WIDTH = 21
_MOST_TALL_ROWS = 12


def as_text(document: Document) -> str:
    text = io.StringIO()
    _show(document, Console(file=text, width=80, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().strip().splitlines())


def for_stdout(document: Document, everything: bool) -> str:
    """The command's report, as wide and as coloured as standard output allows."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(highlight=False)
    with console.capture() as shown:
        _show(document, console, everything)
        more = [s.title for s in document.sections if s.shown in ("extra", "detail") and s.tables]
        if more and not everything:
            hint = printable(f"--all adds: {join(map(in_sentence, more), 3)}.")
            console.print("", hint, sep="\n", style="dim", markup=False, emoji=False)
    return "".join(line.rstrip() + "\n" for line in shown.get().splitlines())


def _show(document: Document, console: Console, everything: bool = False) -> None:
    """Print a document. `everything` includes the parts that most readers don't need."""
    width = min(console.width, 100)
    console.print(_styled(document.verdict.headline, _TONES[document.verdict.tone]), width=width)
    for reason in document.verdict.reasons:
        console.print(_styled(reason), width=width)
    console.print(_styled("; ".join(document.facts) + ".", "dim"), width=width)
    for section in document.sections:
        is_wanted = section.shown in ("always", "text") or (everything and section.shown != "page")
        if is_wanted and (parts := _parts(section, console)):
            console.print()
            console.print(_styled(section.title, "bold"))
            for part in parts:
                limit = None if isinstance(part, Table) else width
                console.print(Padding(part, (0, 0, 0, 2), expand=False), width=limit)


def _styled(text: str, style: str = "") -> Styled:
    return Styled(printable(text), style)


def _parts(section: Section, console: Console) -> list[RenderableType]:
    parts: list[RenderableType] = [_styled(paragraph) for paragraph in section.paragraphs]
    for table in section.tables:
        parts += [_table(table, console), *(_styled(note, "dim") for note in table.notes)]
    for finding in section.findings:
        bullet = Table.grid(padding=(0, 1))
        text = _styled("Serious: " * finding.serious + finding.message)
        bullet.add_row(Styled("-"), text.append(f" [{finding.code}]", "dim"))
        parts.append(Padding(bullet, 0, expand=False))
    return parts


def _table(table: ReportTable, console: Console) -> Table:
    """The fullest form of a table that fits: asides beside, below or gone, and then no bars."""
    roomy, kinds = console.options.update_width(10_000), table.kinds
    below = [("\n", True)] * (len(table.rows) <= _MOST_TALL_ROWS)
    for gap, bars in ((" ", True), *below, (None, True), (None, False)):
        drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        kept = [i for i, kind in enumerate(kinds) if bars or kind != "bar"]
        for i in kept:
            title = table.header[i]
            if table.axis and kinds[i] == "bar":
                title = table.axis[0] + table.axis[1].rjust(_BAR_WIDTH - len(table.axis[0]))
            side: JustifyMethod = "left" if kinds[i] == "words" else "right"
            drawn.add_column(_styled(title), header_style="dim", justify=side, overflow="fold")
        for row in table.rows:
            drawn.add_row(*(_cell(row[i], gap if i else None, roomy.ascii_only) for i in kept))
        if console.measure(drawn, options=roomy).maximum <= console.width - 2:
            break
    return drawn


def _cell(cell: Cell, gap: str | None, ascii_only: bool) -> Styled:
    if isinstance(cell, Bar):
        return _bar(cell, ".|-o" if ascii_only else "·|━●")
    if not isinstance(cell, Text):
        return _styled(cell)
    text = _styled(cell.text, "bold" if cell.strong else "dim" if cell.faint else "")
    return text + gap + _styled(cell.aside, "dim") if gap and cell.aside else text


def _bar(bar: Bar, glyphs: str) -> Styled:
    value, low, high, mark = (x * (_BAR_WIDTH - 1) for x in astuple(bar))
    marks = [(glyphs[0], "dim")] * _BAR_WIDTH
    if not math.isnan(low):
        for at in range(round(low), round(high) + 1):
            marks[at] = (glyphs[2], "blue")
    if not math.isnan(mark):
        marks[round(mark)] = (glyphs[1], "")
    marks[round(value)] = (glyphs[3], "bold blue")
    return Styled.assemble(*marks)
