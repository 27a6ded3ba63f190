"""What the server and the drawing child say to each other, as JSON."""

from pathlib import Path

from gradepanel.values import Value
from gradepanel.verdict import ModelIdentity
from gradepanel_service.grading.messages import SlideOrder


class Subject(Value):
    """All that a case's evidence depends on."""

    model: ModelIdentity
    slides: tuple[SlideOrder, ...]


class DrawingOrder(Value):
    subject: Subject
    index: int
    home: Path
    models: Path
    out: Path
    timeout_s: float
    memory_mb: float
