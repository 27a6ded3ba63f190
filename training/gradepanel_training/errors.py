"""The errors that training raises on purpose."""

from gradepanel.errors import GradepanelError


class TrainingError(GradepanelError):
    """A model can't be trained, calibrated or scored with this cohort and these options."""
