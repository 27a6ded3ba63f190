"""What the service, which exports a cohort, and training, which reads one, must agree on."""
