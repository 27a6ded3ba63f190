"""Queries as a browser's form or a LIS's link template writes them."""

from typing import Any

from pydantic import model_validator

from gradepanel.values import Value


class FormQuery(Value):
    """Both send a field that nobody filled in, where a program would leave it out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if str(value).strip()}
