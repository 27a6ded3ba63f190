"""What a pathologist can send."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from gradepanel.values import Value
from gradepanel_service.infra.tables.cases import MAX_CASES, MAX_SLIDES
from gradepanel_service.infra.tables.reviews import Outside
from gradepanel_service.infra.text import Identifier, Line, refuse_controls

MAX_COMMENT_LENGTH = 4000
MAX_PEOPLE = 100


def _prose(text: str) -> str:
    return "\n".join(refuse_controls(text, allowed="\r\n\t\u2028\u2029").splitlines())


Comment = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=MAX_COMMENT_LENGTH), AfterValidator(_prose)
]
Version = Annotated[int, Field(ge=0, description="That of the review as you last saw it")]


class Answering(Value):
    """A pathologist's answer, which is either `grade` or `outside`."""

    grade: Line | None = Field(default=None, description="One of the review's `scale.classes`")
    outside: Outside | None = None
    comment: Comment = ""

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if (self.grade is None) == (self.outside is None):
            raise ValueError("give either grade or outside")
        return self


class NewRead(Answering):
    """A `grade`, or an answer `outside` the classes."""

    slide_ids: tuple[Identifier, ...] | None = Field(
        default=None,
        max_length=MAX_SLIDES,
        description="The graded slides that you saw. The read is refused if the case has others by now",
    )


class NewReadRequest(Value):
    colleagues: tuple[Identifier, ...] = Field(
        min_length=1, max_length=MAX_PEOPLE, description="Names from /v1/readers"
    )
    note: Comment = Field(default="", description="Each colleague sees it after their own first read")


class NewMeeting(Answering):
    """What a meeting decided: a `grade`, or an answer `outside` the classes."""

    attendees: tuple[Identifier, ...] = Field(min_length=1, max_length=MAX_PEOPLE)
    version: Version


class Signing(Value):
    version: Version
    comment: Comment = ""


class Amendment(Answering):
    """The result as it should be: a `grade`, or an answer `outside` the classes."""

    reason: Comment
    version: Version

    @model_validator(mode="after")
    def _reason_is_given(self) -> Self:
        if not self.reason:
            raise ValueError("an amendment needs a reason")
        return self


class AccessionSigning(Value):
    versions: dict[Identifier, Version] = Field(
        min_length=1, max_length=2 * MAX_CASES, description="By case id, for every case that is to be signed"
    )
    comment: Comment = Field(default="", description="It goes into each case's result")
