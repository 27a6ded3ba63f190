"""Quality figures of the desk and its models."""
