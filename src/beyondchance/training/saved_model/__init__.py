"""A trained model: its file, its input and its predictions."""
