"""One column of any library, read as labels or as numbers."""
