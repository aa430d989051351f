"""Bytes and containers to columns, and tables back to files. It knows no statistics."""
