"""One patient's submission to the lab: its cases, and what they add up to."""
