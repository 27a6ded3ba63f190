"""Erasure and retention of slides."""
