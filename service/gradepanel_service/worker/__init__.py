"""The worker: grading jobs, recovery from dead workers, and scheduled tasks."""
