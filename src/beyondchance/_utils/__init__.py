"""Errors, findings, messages and array helpers, which every layer uses."""
