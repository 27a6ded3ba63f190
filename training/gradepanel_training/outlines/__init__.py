"""The outlines and label masks that people draw on slides, read as a label for each cell."""
