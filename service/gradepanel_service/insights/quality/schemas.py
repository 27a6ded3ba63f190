from datetime import datetime
from typing import Literal

from pydantic import Field

from gradepanel.scoring.shares import Share
from gradepanel.triage.assessment import ErrorKind
from gradepanel.values import Value
from gradepanel.verdict import ModelIdentity

BoundSource = Literal["promise", "validation", "default"]


class Backlog(Value):
    """Open cases by state. One that you are blind to counts as `reading` until it is signed."""

    waiting: int
    reading: int
    meeting: int
    ready: int
    doubted: int
    urgent: int = Field(description="Of all these")
    oldest_at: datetime | None


class Turnaround(Value):
    """From a case's submission to its first signature."""

    cases: int
    median_hours: float | None
    p90_hours: float | None


class Turnarounds(Value):
    urgent: Turnaround
    routine: Turnaround


class AuditBound(Value):
    """A rate in the audit sample, on one case a patient, beside what it should stay under."""

    observed: Share
    at_most: float
    source: BoundSource = Field(
        description="The bundle's promise; else the top of its validation's interval; else 5%"
    )
    confidence: float
    status: Literal["confirmed", "undecided", "exceeded"] = Field(
        description="`confirmed` by the test that makes a promise; `exceeded` if the whole interval is above"
    )
    patients_needed: int = Field(
        description="How many more would confirm it, if none of them adds to the count"
    )


class AuditFindings(Value):
    cases: int = Field(description="Drawn, graded by this version, and read by their quorum")
    pending: int = Field(description="Drawn and graded, but not yet read by their quorum")
    errors: ErrorKind = Field(description="What the bundle counts as wrong")
    cleared_error: AuditBound
    cleared_error_by_case: Share = Field(description="On all of each patient's cases, as a validation counts")
    validated_error: Share | None = Field(description="What the bundle's validation measured")
    missed: AuditBound | None = Field(description="Of cases at or above `boundary`, those cleared below it")
    boundary: str | None = Field(description="Set if the bundle promises a bound on missed disease")


class Agreement(Value):
    """A model's grade against blind reads."""

    first_read: Share = Field(description="Cases whose first blind read has the model's grade")
    kappa: float | None = Field(description="With that read; linearly weighted if the classes have an order")
    panel: Share = Field(description="Cases read by a panel whose reference grade is the model's")
    flagged: Share = Field(description="By the model itself")
    confusion: list[list[int]] = Field(
        description="A row for each grade of the model, a column for each of the first read, then no grade"
    )


class Contender(Value):
    version: str
    agreement: Agreement
    log_loss: float | None = Field(description="Of the first blind read, in nats. Lower is better")
    cleared_error: Share = Field(description="Among the shared cases that are in the audit sample")


class Difference(Value):
    """A mean with its 95% interval."""

    mean: float
    low: float
    high: float


class ShadowQuality(Value):
    """Both versions on the cases that both have graded, against the same reads."""

    cases: int
    ungraded: int = Field(description="Read cases that the live version graded and the shadow could not")
    live: Contender
    shadow: Contender
    gain: Difference | None = Field(
        description="The live log loss less the shadow's, so above 0 favours the shadow. Needs 30 patients"
    )


class ModelQuality(Value):
    model: ModelIdentity
    classes: list[str]
    audit: AuditFindings
    agreement: Agreement
    shadow: ShadowQuality | None


class ReaderQuality(Value):
    reader: str
    own: bool
    task: str
    blind_reads: int
    consensus: Share = Field(description="Reads equal to the consensus of the others, where they have one")
    kappa: float | None = Field(description="With that consensus")
    lean: float | None = Field(description="Mean grades above the others. Null for classes without an order")


class Quality(Value):
    scope: Literal["site", "revealed"] = Field(
        description="For a pathologist, `models` and `readers` hold only the cases revealed to them"
    )
    backlog: Backlog
    turnaround: Turnarounds
    models: list[ModelQuality] = Field(description="Each model's live version")
    readers: list[ReaderQuality]
