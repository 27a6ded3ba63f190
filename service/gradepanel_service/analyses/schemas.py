"""Analyses as the API takes and shows them."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field
from pydantic_core import PydanticCustomError

from gradepanel.values import Value
from gradepanel.verdict import MAX_SAMPLES, Verdict, ViewRequest
from gradepanel_service.analyses import tables
from gradepanel_service.grading.messages import Failure
from gradepanel_service.slides.tables import MAX_IDENTIFIER_LENGTH


def _without_control_characters(text: str) -> str:
    if any(character < " " for character in text):
        raise PydanticCustomError("control_character", "Should hold no line break or other control character")
    return text


Line = Annotated[str, AfterValidator(_without_control_characters)]


class Submission(Value):
    """The text fields of the form."""

    model: Line = Field(description="A name from /v1/models")
    slide_mpp: float | None = Field(
        default=None, gt=0, description="The scan's µm/px, in place of the file's"
    )
    samples: int | None = Field(
        default=None, ge=1, le=MAX_SAMPLES, description="Adds a view with this many latent doctors"
    )
    panel: Line | None = Field(
        default=None, description="Adds a view of this panel, or of these members joined by commas"
    )
    accession: Line | None = Field(
        default=None, max_length=MAX_IDENTIFIER_LENGTH, description="Opaque text, which is echoed back"
    )


def view_request(samples: int | None, panel: str | None) -> ViewRequest | None:
    return None if samples is None and panel is None else ViewRequest(samples=samples, panel=panel)


class Slide(BaseModel):
    sha256: str
    size_bytes: int
    slide_mpp: float | None = Field(description="As given with the upload")
    region_sha256: str | None


class Analysis(BaseModel):
    id: str
    status: tables.Status
    flagged: bool = Field(description="False only once a verdict has cleared the case")
    model: str
    model_version: str | None = Field(description="Of the bundle that gave the verdict")
    accession: str | None
    slides: list[Slide]
    verdict: Verdict | None = Field(description="Present exactly when the status is `done`")
    error: Failure | None = Field(description="Present exactly when the status is `failed`")
    device: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, row: tables.Analysis) -> Self:
        slides = [
            Slide(
                sha256=slide.sha256,
                size_bytes=slide.size_bytes,
                slide_mpp=slide.given_mpp,
                region_sha256=slide.region_sha256,
            )
            for slide in row.case.slides
        ]
        of_case = {"accession": row.case.accession, "slides": slides}
        own = {name: getattr(row, name) for name in cls.model_fields if name not in of_case}
        return cls.model_validate(own | of_case)


class Listing(Value):
    """Filters, all of which must hold, and the page that is wanted."""

    status: tables.Status | None = None
    flagged: bool | None = None
    model: Line | None = None
    accession: Line | None = None
    slide_sha256: str | None = Field(default=None, pattern="^[0-9a-fA-F]{64}$")
    limit: int = Field(default=50, ge=1, le=200)
    cursor: Line | None = Field(default=None, description="The `next_cursor` of the page before")


class Page(BaseModel):
    items: list[Analysis] = Field(description="Newest first")
    next_cursor: str | None = Field(description="Null on the last page")
