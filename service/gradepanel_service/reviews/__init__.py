"""Pathologists' reads of a case, their consensus, and signing."""
