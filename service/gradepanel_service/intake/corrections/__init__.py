"""Cancelling, withdrawing, and changing an accession's count."""
