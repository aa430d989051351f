"""Parts that the layouts of several results share."""
