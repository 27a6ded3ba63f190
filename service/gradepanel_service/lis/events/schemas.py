"""Events as the feed and webhooks show them."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from gradepanel_service.cases.accessions.schemas import AccessionSummary
from gradepanel_service.cases.analyses.schemas import AnalysisSummary
from gradepanel_service.infra.tables.events import EVENT_TYPES


class Event(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str = Field(description="Also the `webhook-id`, the same on every attempt")
    type: str = Field(description=f"One of `{'`, `'.join(EVENT_TYPES)}`. Ignore any other")
    timestamp: datetime
    subject_id: str = Field(description="The analysis's or the accession's id")
    data: AnalysisSummary | AccessionSummary | None = Field(
        description="As it was then. Null once erased, withdrawn, superseded, or flagged after all"
    )


class Feed(BaseModel):
    items: list[Event] = Field(description="Oldest first")
    next_cursor: str | None = Field(description="Store it and ask again with it. Null before any event")
    more: bool = Field(description="Whether further events are already waiting")
