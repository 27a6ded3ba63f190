"""Resumable uploads, by tus."""
