"""Folds, and the search for a model's best settings."""
