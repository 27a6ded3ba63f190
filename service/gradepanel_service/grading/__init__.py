"""Grading in a child process, which can crash or hang without harm to the service."""
