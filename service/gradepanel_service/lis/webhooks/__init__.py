"""Webhook endpoints, and delivery to them."""
