"""The ready models, and how any classifier is fitted."""
