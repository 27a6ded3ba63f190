"""Models, their versions, and which version serves or shadows."""
