"""Pretrained image networks, found by name and exported as encoder folders."""
