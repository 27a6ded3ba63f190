"""The rules of a case, each stated once. They change nothing."""
