"""Keep pickles loadable as files move: by public names, and by stand-ins for 0.1's modules."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeVar

_OLD_MODULES = {
    "analysis": "compare comparison evaluate evaluation plain requirements threshold_choice "
    "thresholds",
    "findings": "",
    "inputs": "classes features",
    "intervals": "estimate",
    "models": "cross_validation encoding inspection intake layout learners model scorers storage "
    "tuning tuning_result validating",
    "tally": "cells confusion",
}
# What public objects hold inside. Any other name is public, and is found under that name.
_PRIVATE_CLASSES = {
    "Cells": "tally.cells.Cells",
    "Classes": "data.classes.Classes",
    "Encoder": "training.estimators.feature_encoding.Encoder",
    "Feature": "validation.features.Feature",
    "Fitted": "training.estimators.learners.Fitted",
    "Intake": "training.saved_model.input_schema.InputSchema",
    "Layout": "training.data.feature_layout.Layout",
}
Class = TypeVar("Class", bound=type)


def public(cls: Class) -> Class:
    """Make pickles, saved models and tracebacks name the class so that its file is free to move."""
    home = cls.__module__
    # doctest skips a class that seems to be imported, unless the module's `__test__` lists it.
    vars(sys.modules[home]).setdefault("__test__", {})[cls.__name__] = cls
    cls.__module__ = "beyondchance.chem" if ".chem." in home else "beyondchance"
    return cls


class MovedModules:
    """An import finder and loader. It goes last, so a module that still exists is never hidden."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        root, _, rest = name.partition(".")
        package, _, module = rest.partition(".")
        if root != "beyondchance" or package not in _OLD_MODULES:
            return None
        if module and module not in _OLD_MODULES[package].split():
            return None
        return ModuleSpec(name, self, is_package=not module)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _current


def _current(name: str) -> Any:
    if name.startswith("_"):  # or tools that scan modules would take this one for the package
        raise AttributeError(name)
    module, _, name = f"beyondchance.{_PRIVATE_CLASSES.get(name, name)}".rpartition(".")
    return getattr(import_module(module), name)
