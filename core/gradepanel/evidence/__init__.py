"""Where a model looked: heatmaps, QuPath objects and top tiles."""
