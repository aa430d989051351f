"""What importing the package offers and costs."""

import subprocess
import sys
from importlib.resources import files

import pytest

import beyondchance as bc


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_evaluating_loads_no_heavy_library():
    loaded = modules_after(
        "import beyondchance as bc\n"
        "bc.evaluate([0, 1, 1, 0], [0, 1, 0, 0], [0.1, 0.9, 0.4, 0.3]).to_dict()"
    )
    assert "beyondchance.evaluation.evaluate" in loaded
    assert not loaded & {"sklearn", "matplotlib", "pandas", "scipy.stats"}


def test_help_does_not_wait_for_numpy():
    assert not modules_after("import beyondchance.cli") & {"numpy", "polars", "scipy"}


@pytest.mark.parametrize("name", bc.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(bc, name).__name__ == name
    assert getattr(bc, name).__doc__
    assert name in dir(bc)


def test_a_misspelt_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="kapa"):
        _ = bc.kapa


def test_type_checkers_are_told_to_read_the_annotations():
    assert files("beyondchance").joinpath("py.typed").is_file()


def test_input_errors_are_value_errors():
    with pytest.raises(ValueError, match="no rows"):
        bc.evaluate([], [])
