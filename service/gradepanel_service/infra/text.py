"""Text that callers send."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints
from pydantic_core import PydanticCustomError

MAX_IDENTIFIER_LENGTH = 200


def _on_one_line(text: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text):
        raise PydanticCustomError("control_character", "Should hold no line break or other control character")
    return text


Line = Annotated[str, AfterValidator(_on_one_line)]
Identifier = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_IDENTIFIER_LENGTH),
    AfterValidator(_on_one_line),
]
"""Opaque: stored and echoed back, and never parsed or logged."""
Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]
