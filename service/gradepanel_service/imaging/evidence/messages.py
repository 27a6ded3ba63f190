"""What the server asks of the evidence child, and what the child writes for a whole case."""

from pathlib import Path

from pydantic import TypeAdapter

from gradepanel.evidence.summary import Summary
from gradepanel.values import Value
from gradepanel.verdict import ModelIdentity
from gradepanel_service.infra.file_store import StoredSlide

SUMMARIES_FILE = "summaries.json"
SUMMARIES = TypeAdapter(list[Summary])


class EvidenceSource(Value):
    """All that a case's evidence depends on, and the folder in which it is kept."""

    model: ModelIdentity
    slides: tuple[StoredSlide, ...]
    folder: Path


class EvidenceOrder(Value):
    source: EvidenceSource
    index: int | None
    """The slide to draw. None asks for every slide's summary, which decodes no slide."""
    models: Path
    out: Path
