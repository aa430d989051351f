import pytest

from beyondchance.training.estimators import families


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    """Saving and loading hundreds of trees takes seconds, and shows nothing more."""
    monkeypatch.setattr(families, "_TREES", 20)
