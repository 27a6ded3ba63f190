"""The figures that compare a model with real raters."""
