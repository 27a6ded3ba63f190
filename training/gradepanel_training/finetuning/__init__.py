"""Tuning an encoder on labelled patches."""
