"""Health, readiness, metrics and logs. Nothing here holds a patient identifier."""
