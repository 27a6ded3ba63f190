"""The corrections that a caller can send."""

from typing import Literal

from pydantic import Field

from gradepanel.values import Value
from gradepanel_service.infra.tables.cases import MAX_CASES


class AccessionChange(Value):
    expected_cases: int = Field(ge=1, le=MAX_CASES)


class Withdrawal(Value):
    reason: Literal["wrong_patient", "wrong_slide", "rescanned", "duplicate", "other"]
