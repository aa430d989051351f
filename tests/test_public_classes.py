"""Public classes go by the names that users import, wherever their files are."""

import doctest
import inspect
import pickle

import pytest

import beyondchance as bc
from beyondchance import chem

CLASSES = [
    pytest.param(package, getattr(package, name), id=name)
    for package in (bc, chem)
    for name in package.__all__
    if inspect.isclass(getattr(package, name))
]


@pytest.mark.parametrize(("package", "cls"), CLASSES)
def test_a_class_pickles_under_its_public_name(package, cls):
    pickled = pickle.dumps(cls, protocol=0)
    assert pickled.startswith(f"c{package.__name__}\n{cls.__name__}\n".encode()), "add @public"
    assert pickle.loads(pickled) is cls


@pytest.mark.parametrize("cls", [bc.ConfusionMatrix, chem.MorganFingerprint, chem.ScaffoldKFold])
def test_doctest_still_finds_the_examples_of_a_class(cls):
    doctests = doctest.DocTestFinder().find(inspect.getmodule(cls.__init__))
    assert any(test.name.endswith(cls.__name__) and test.examples for test in doctests)


def test_scorer_returns_the_public_class():
    assert type(bc.scorer("kappa")) is bc.Scorer
