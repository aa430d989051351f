"""Conclusions in plain words."""
