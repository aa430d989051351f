"""How the process starts and ends."""

import signal
import subprocess
import sys

import pytest

from beyondchance import cli

# The real `main`, with a command that is terminated twice in the middle of writing.
WRITER = """
import signal, sys
from pathlib import Path
import polars as pl
from beyondchance import cli
from beyondchance.cli.running import save_table

def frames():
    yield pl.DataFrame({"a": [1]})
    try:
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.raise_signal(signal.SIGTERM)

cli.app = lambda **_: save_table(frames(), Path(sys.argv[1]))
cli.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_sigterm_leaves_the_old_output_and_nothing_else(tmp_path, name):
    (out := tmp_path / name).write_text("old")
    done = subprocess.run([sys.executable, "-c", WRITER, out], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (128 + signal.SIGTERM, b"")
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "old")


def test_arguments_are_not_expanded_on_windows(monkeypatch):
    given = {}
    monkeypatch.setattr(cli, "app", given.update)
    before = signal.getsignal(signal.SIGTERM)
    cli.main()
    assert given["windows_expand_args"] is False
    assert signal.getsignal(signal.SIGTERM) == before
