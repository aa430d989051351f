"""How often do the intervals hold the true value? Run `python -m benchmarks.coverage`."""
