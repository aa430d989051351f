"""Each option must give the result of a table that was edited to the same effect."""

import beyondchance as bc
from tests.checks import assert_same

SIZE = 240


def assert_same_metrics(found, expected):
    assert found.n == expected.n
    assert_same({x: found[x].to_dict() for x in expected}, expected.to_dict()["metrics"])


def evaluate(data, **options):
    return bc.evaluate("truth", "guess", "score", data=data, **options)
