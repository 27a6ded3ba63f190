"""What the stored reads and verdicts add up to."""
