"""Show a document as text, HTML or a figure."""
