"""A slide's tile features, in memory and on disk."""
