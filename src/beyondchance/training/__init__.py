"""Cross-validation, tuning, scorers and saved models."""
