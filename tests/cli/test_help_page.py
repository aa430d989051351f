"""What `--help` shows."""

import re

import pytest
from typer.main import get_command

from beyondchance.cli import app
from tests.test_package import modules_after

COMMANDS = get_command(app).commands


def flags_by_heading(page):
    parts = re.findall(r"^([A-Z][a-z ]+):\n((?:  .*\n)+)", page, re.M)
    return {title: re.findall(r"^  (?:-h, )?(--[\w-]+)", body, re.M) for title, body in parts}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_under_one_heading_within_80_columns(command, name):
    page = command[name].text("--help")
    shown = [flag for flags in flags_by_heading(page).values() for flag in flags]
    taken = [x.opts[0] for x in COMMANDS[name].params if x.param_type_name == "option"]
    assert sorted(shown) == sorted([*taken, "--help"])
    assert max(map(len, page.splitlines())) <= 80


def test_the_most_needed_flags_come_first(command):
    headings = flags_by_heading(command.text("--help"))
    assert list(headings)[:3] == ["Arguments", "Columns", "Classes and scores"]
    assert headings["Columns"][:3] == ["--truth", "--pred", "--score"]
    assert headings["Intervals"] == ["--interval", "--level", "--seed"]
    assert "--drop-invalid" in headings["Reading files"]


def test_a_flag_is_explained_in_the_terms_of_its_command(command):
    evaluate, cv = command.text("--help"), command["cv"].text("--help")
    assert "--group" in flags_by_heading(evaluate)["Sampling"]
    assert "--group" in flags_by_heading(cv)["Folds"]
    assert "stay in one fold" in cv


def test_no_page_waits_for_numpy():
    loaded = modules_after(
        "from beyondchance.cli import app\n"
        f"for name in {list(COMMANDS)}: app([name, '--help'], standalone_mode=False)"
    )
    assert "--truth" in loaded  # the pages were printed
    assert "numpy" not in loaded
