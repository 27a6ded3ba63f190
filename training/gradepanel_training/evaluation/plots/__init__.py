"""The pictures of the evaluation report."""
