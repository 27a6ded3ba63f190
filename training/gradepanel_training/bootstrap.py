"""The limits that every interval from resampled patients shares."""

DRAWS = 1000
LEAST_PATIENTS = 10
"""Fewer patients resample to an interval that is far too narrow, so they get none."""
