"""Metrics of one score for the positive class."""
