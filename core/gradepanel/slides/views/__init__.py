"""Slides as people see them: the viewer's regions, small pictures, and `inspect`."""
