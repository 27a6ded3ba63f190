"""Resumable uploads: tus 1.0, with its creation, expiration and termination extensions."""
