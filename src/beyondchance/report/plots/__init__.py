"""Functions that draw on a matplotlib Axes. None imports matplotlib until it is called."""
