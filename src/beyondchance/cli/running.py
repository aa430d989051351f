"""What every command does around its work: check outputs first, report errors, show the result."""

import io
import json
import math
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import typer

from beyondchance._utils.errors import InputError
from beyondchance._utils.extras import MissingExtraError
from beyondchance._utils.messages import command_line_terms, in_sentence, join, printable
from beyondchance.io.output.atomic import check_destinations, replacing
from beyondchance.io.output.tables import check_table_name, write_table

if TYPE_CHECKING:
    import polars as pl

    from beyondchance.evaluation.results.evaluation import Evaluation
    from beyondchance.evaluation.results.result import Result
    from beyondchance.io.files.file_set import Files


@contextmanager
def as_command() -> Iterator[None]:
    """Phrase messages with flags, and end on bad input with a message and status 2."""
    try:
        with command_line_terms():
            yield
    except (InputError, MissingExtraError, OSError) as error:
        tell(f"Error: {error}")
        raise typer.Exit(2) from None
    except MemoryError:
        tell("Error: There is not enough memory for this input.")
        raise typer.Exit(2) from None


def tell(message: str) -> None:
    """Say something on standard error."""
    print(printable(message), file=sys.stderr)


def open_inputs(
    patterns: list[str],
    encoding: str | None,
    sheet: str | None,
    outputs: Sequence[Path | None],
    *others: str | None,
    table: Path | None = None,
) -> "Files":
    """The files to read, once it is clear that all outputs can be written and overwrite none."""
    from beyondchance.io.files.file_set import Files

    files = Files(tuple(patterns), encoding, sheet)
    if table is not None:
        check_table_name(table)
    inputs = [*files.paths(), *(Path(other) for other in others if other)]
    check_destinations([path for path in (*outputs, table) if path is not None], inputs)
    return files


def save_table(frames: Iterable["pl.DataFrame"], path: Path | None) -> None:
    """Write a table to a file, or as CSV to standard output: all of it, or none."""
    if path is not None:
        with replacing(path) as draft:
            write_table(frames, draft, path.suffix)
        tell(f"Wrote {path}")
        return
    with TemporaryDirectory() as folder:
        write_table(frames, draft := Path(folder, "table"), ".csv")
        with draft.open("rb") as content, _until_closed():
            shutil.copyfileobj(content, sys.stdout.buffer)


@contextmanager
def _until_closed() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. The exit status must still say how the work went.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def present(result: "Result", as_json: bool, html: Path | None, everything: bool) -> None:
    """Write the HTML report if asked, and print the result."""
    if html is not None:
        result.to_html(html)
    with _until_closed():
        sys.stdout.write(_as_json(result) if as_json else _for_terminal(result, everything))
    if html is not None:
        tell(f"Wrote {html}")


def enforce(result: "Evaluation") -> None:
    """End with status 1, and say why, if a requirement is not met."""
    from beyondchance.evaluation.verdicts.requirements import shown_limit

    unmet = [own for own in result.requirements if not own.met]
    for own in unmet:
        estimate = result[own.metric]
        why = (
            f"It is {estimate.value:z.3f}, and the cautious end of its {estimate.level * 100:g}% "
            f"interval is {shown_limit(own)}."
        )
        tell(f"Not met: {own}. {estimate.note if math.isnan(own.limit) else why}")
    if unmet:
        raise typer.Exit(1)


def _as_json(result: "Result") -> str:
    return json.dumps(result.to_dict(), allow_nan=False, indent=2) + "\n"


def _for_terminal(result: "Result", everything: bool) -> str:
    from rich.console import Console

    from beyondchance.evaluation.results.result import document_of
    from beyondchance.report.renderers.terminal import show

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(highlight=False)
    with console.capture() as shown:
        show(document := document_of(result), console, everything)
        more = [s.title for s in document.sections if s.shown in ("extra", "detail") and s.tables]
        if more and not everything:
            hint = printable(f"--all adds: {join(map(in_sentence, more), 3)}.")
            console.print("", hint, sep="\n", style="dim", markup=False, emoji=False)
    return "".join(line.rstrip() + "\n" for line in shown.get().splitlines())
