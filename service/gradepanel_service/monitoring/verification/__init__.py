"""Checking everything that is stored, on command and on a schedule."""
