"""Square tables that users give: confusion counts, and weights for kappa."""
