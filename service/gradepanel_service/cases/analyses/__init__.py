"""Analyses as callers read them."""
