"""The export of the audit log."""
