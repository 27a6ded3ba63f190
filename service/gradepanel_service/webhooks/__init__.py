"""Sending events to registered endpoints, as Standard Webhooks."""
