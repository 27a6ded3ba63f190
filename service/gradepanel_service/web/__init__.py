"""The pages, and what holds for every HTTP request."""
