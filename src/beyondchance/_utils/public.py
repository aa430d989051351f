"""Give a class the name that users import it by."""

import sys
from typing import TypeVar

Class = TypeVar("Class", bound=type)


def public(cls: Class) -> Class:
    """Make pickles, saved models and tracebacks name the class so that its file is free to move."""
    home = cls.__module__
    # doctest skips a class that seems to be imported, unless the module's `__test__` lists it.
    vars(sys.modules[home]).setdefault("__test__", {})[cls.__name__] = cls
    cls.__module__ = "beyondchance.chem" if ".chem." in home else "beyondchance"
    return cls
