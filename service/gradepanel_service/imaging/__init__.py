"""Pictures of slides, made in child processes."""
