"""Assertions that the tests of this folder share."""

import re
from contextlib import contextmanager

import pytest

import beyondchance as bc


@contextmanager
def refused(*patterns):
    """The block raises an InputError whose message matches every pattern."""
    with pytest.raises(bc.InputError) as caught:
        yield
    message = str(caught.value)
    assert [pattern for pattern in patterns if not re.search(pattern, message)] == [], message
