"""Pure formulas on tallies, each declared once. Every file in the subfolders is found by itself."""

from importlib import import_module
from pkgutil import walk_packages

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
