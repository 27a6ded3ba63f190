"""Every way in for slides, and for corrections to what was sent."""
