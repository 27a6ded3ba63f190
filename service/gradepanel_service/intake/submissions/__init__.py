"""Submitting a case, or running it again."""
