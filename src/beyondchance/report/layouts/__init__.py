"""What each result has to say, and in which order. A result's `_lay_out` calls its module."""
