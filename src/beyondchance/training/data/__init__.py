"""The rows to learn from."""
