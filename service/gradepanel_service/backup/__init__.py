"""Copying the whole service to a folder, and back to either kind of database."""
