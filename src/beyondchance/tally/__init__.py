"""Immutable summaries of rows that merge with +."""
