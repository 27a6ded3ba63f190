"""The durable queue and the workers that empty it."""
