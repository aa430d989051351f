"""What the package raises and warns."""

from beyondchance._utils.pickling import public


@public
class InputError(ValueError):
    """The data or the options can't give a trustworthy answer.

    The message names the argument or column, the first bad row, its value and the remedy.
    """


@public
class UndefinedMetricWarning(UserWarning):
    """A plain function returned NaN, or had to apply a convention for an undefined part."""
