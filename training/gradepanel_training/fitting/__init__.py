"""From a cohort to fold models: settings, methods and the training loop."""
