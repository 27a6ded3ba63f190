"""The cases that wait for people, and who is looking at which."""
