"""How much better than chance is your classifier, and how sure can you be?"""

import ast
import sys
from importlib import import_module
from pkgutil import get_data
from typing import Any

from beyondchance._utils.pickling import MovedModules

sys.meta_path.append(MovedModules())

# The names in `__init__.pyi` load on first use, so that `--help` does not wait for NumPy.
_HOMES = {
    alias.name: statement.module
    for statement in ast.parse(get_data(__name__, "__init__.pyi")).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_HOMES[name]), name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
