"""What the server and the drawing child say to each other, as JSON."""

from pathlib import Path

from gradepanel.values import Value
from gradepanel.verdict import ModelIdentity
from gradepanel_service.infra.file_store import StoredSlide


class Subject(Value):
    """All that a case's evidence depends on."""

    model: ModelIdentity
    slides: tuple[StoredSlide, ...]
    folder: Path
    """Where it is kept."""


class DrawingOrder(Value):
    subject: Subject
    index: int
    models: Path
    out: Path
    timeout_s: float
    memory_mb: float
