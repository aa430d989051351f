"""Metrics of a probability per class."""
