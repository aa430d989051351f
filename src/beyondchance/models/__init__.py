"""Folds, cross-validation, tuning and saved models."""
