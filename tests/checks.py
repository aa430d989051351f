"""Assertions that the whole suite shares."""

import re
from contextlib import contextmanager

import pytest

import beyondchance as bc


@contextmanager
def refused(*facts):
    """Expect an InputError whose message has all of `facts`: texts, or compiled patterns."""
    with pytest.raises(bc.InputError) as caught:
        yield
    message = str(caught.value)
    for fact in facts:
        assert fact.search(message) if isinstance(fact, re.Pattern) else fact in message, message


def codes(result):
    """The codes of a result's findings."""
    return {finding.code for finding in result.findings}


def assert_values(result, expected, tolerance=1e-9):
    """Each metric named in `expected` has that value."""
    assert {x: result[x].value for x in expected} == pytest.approx(expected, abs=tolerance)
