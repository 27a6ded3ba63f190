"""Blind reads and their bags, exported as a cohort to learn from."""
