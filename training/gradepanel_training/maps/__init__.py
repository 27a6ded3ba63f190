"""Training a map of patterns from outlines, scoring any map, and attaching one to a model."""
