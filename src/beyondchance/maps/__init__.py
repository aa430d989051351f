"""Compare an observed with a predicted map: rasters, or tables of class shares."""
