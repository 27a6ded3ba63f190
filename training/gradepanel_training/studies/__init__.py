"""A study: one settings file that takes a table and its slides to a report, and can be run again."""
