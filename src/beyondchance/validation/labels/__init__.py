"""Which classes there are, and which class each label or column stands for."""
