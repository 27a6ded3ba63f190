"""Text that callers send."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints
from pydantic_core import PydanticCustomError

MAX_IDENTIFIER_LENGTH = 200
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
"""These controls make text show in another order than it has."""
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
"""Marks and letters that show as nothing, as format characters do."""


def has_control(text: str) -> bool:
    categories = {unicodedata.category(character) for character in text}
    return bool(categories & {"Cc", "Cs"} or _REORDERING.search(text))


def normalise(text: str) -> str:
    """Give one spelling to all that differ only in Unicode form, or in characters that can't be seen."""
    visible = "".join(each for each in _BLANK.sub("", text) if unicodedata.category(each) != "Cf")
    return unicodedata.normalize("NFKC", visible).strip()


def _on_one_line(text: str) -> str:
    if has_control(text) or "\u2028" in text or "\u2029" in text:
        raise PydanticCustomError("control_character", "Should hold no line break or other control character")
    return text


def _normalised(text: str) -> str:
    if not 0 < len(text := normalise(text)) <= MAX_IDENTIFIER_LENGTH:
        message = "Should have 1 to {most} visible characters"
        raise PydanticCustomError("visible_characters", message, {"most": MAX_IDENTIFIER_LENGTH})
    return text


Line = Annotated[str, AfterValidator(_on_one_line)]
Identifier = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_IDENTIFIER_LENGTH),
    AfterValidator(_on_one_line),
]
"""Opaque: stored and echoed back, and never parsed or logged."""
LookupKey = Annotated[Identifier, AfterValidator(_normalised)]
"""An identifier by which records are found or joined."""
Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]
