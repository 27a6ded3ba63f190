"""Accessions as callers read them."""
