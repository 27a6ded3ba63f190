"""The `gradepanel` command."""
