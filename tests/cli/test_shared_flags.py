"""A field of an option group is all that a shared flag needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import typer
from typer.testing import CliRunner

from beyondchance.cli.options import Output
from beyondchance.cli.shared_flags import command
from beyondchance.data.options import OptionGroup, flagged


@dataclass(frozen=True, kw_only=True)
class NewOptions(OptionGroup):
    where: str | Sequence[str] | None = flagged(None, "Repeatable.", "CONDITION")
    keep_labels: Any = flagged(None, "A list.", "A,B,C")
    join: Any = flagged(None, "Another table.", "FILE")
    radius: int = flagged(2, "A number.", "R")
    internal: bool = True


def run_of(arguments, *offered, **more):
    app, runs = typer.Typer(), []
    app.command("try")(command(*offered, **more)(lambda run: runs.append(run)))
    done = CliRunner().invoke(app, arguments.split(), catch_exceptions=False)
    return runs[0] if done.exit_code == 0 else None


def test_fields_become_flags_and_come_back_as_keywords():
    run = run_of('--where a --where b --keep-labels x,"y,z" --join more.csv', NewOptions)
    wanted = {"where": ["a", "b"], "keep_labels": ["x", "y,z"], "join": "more.csv", "radius": 2}
    assert run.options == wanted
    assert run.inputs == ["more.csv"]


def test_flags_are_spelled_as_messages_spell_them():
    run = run_of("--group site --metric f1 --metric mcc", "groups", "metrics")
    assert run.options == {"groups": "site", "metrics": ["f1", "mcc"]}


def test_a_field_that_is_left_out_is_neither_flag_nor_keyword():
    assert "radius" not in run_of("", NewOptions, without=["radius"]).options
    assert run_of("--radius 3", NewOptions, without=["radius"]) is None


def test_output_flags_are_not_passed_to_the_library():
    run = run_of("--json --html report.html", Output)
    assert (run.options, run.inputs, run.output.json) == ({}, [], True)
