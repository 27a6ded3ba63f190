"""Comparing methods, or a finished bundle, with real raters on patients that they never saw."""
