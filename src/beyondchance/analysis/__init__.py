"""Evaluations and comparisons: result types, verdicts and findings."""
