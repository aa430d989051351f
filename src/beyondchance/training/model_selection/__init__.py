"""Folds: making them, inspecting them, and training them side by side."""
