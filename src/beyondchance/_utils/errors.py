"""What the package raises and warns."""


class InputError(ValueError):
    """The data or the options can't give a trustworthy answer.

    The message names the argument or column, the first bad row, its value and the remedy.
    """

    # Tracebacks and pickles should use the public name.
    __module__ = "beyondchance"


class UndefinedMetricWarning(UserWarning):
    """A plain function returned NaN, or had to apply a convention for an undefined part."""

    __module__ = "beyondchance"
