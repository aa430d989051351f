"""Check that bad input is refused with a message that helps."""

from contextlib import contextmanager

import pytest

import beyondchance as bc


@contextmanager
def refused(*facts):
    """Expect an InputError whose message has all of `facts`."""
    with pytest.raises(bc.InputError) as caught:
        yield
    for fact in facts:
        assert fact in str(caught.value)


def codes(result):
    """The codes of a result's findings."""
    return {finding.code for finding in result.findings}
