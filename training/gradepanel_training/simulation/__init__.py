"""Simulated cohorts: cases with a hidden severity, their raters, and their slides or bags."""
