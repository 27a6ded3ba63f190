"""A column of tumour lengths, as labs name and fill it, in millimetres."""

import re
import unicodedata

TUMOUR_MM = "tumour_mm"
"""The role, and the key of `Ratings.columns` that holds each case's length as a number's text, or ""."""
_NAME = re.compile(
    r"(?:total|max|maximum)?(?:lengthof)?(?:tumou?r|cancer)(?:core)?(?:length|size|extent)?"
    r"(?:in)?(?P<unit>mm|cm)?"
)
_CELL = re.compile(
    r"(?P<sign>[<>≤≥~]?)=? ?(?P<number>(?:\d{1,4}|(?=[.,]\d))(?:[.,]\d+)?(?:e[+-]0\d)?) ?(?P<unit>mm|cm)?"
)
_MM = {"mm": 1, "cm": 10}
_JUST_PAST = {"<": -0.01, ">": 0.01}


def unit_of(name: str) -> str | None:
    """Return the unit of a column of tumour lengths, else None. A bare "tumour size" may be a category."""
    letters = re.sub(r"[^a-z%]", "", name.casefold())
    found = _NAME.fullmatch(letters)
    return (found["unit"] or ("mm" if "length" in letters else None)) if found else None


def millimetres(cell: str, unit: str) -> float | None:
    """Return a length in millimetres, or None for what is no length.

    A bound such as "<1" is taken as just inside it.
    """
    if not (found := _CELL.fullmatch(unicodedata.normalize("NFKC", cell).casefold())):
        return None
    length = float(found["number"].replace(",", ".")) * _MM[found["unit"] or unit]
    return max(length + _JUST_PAST.get(found["sign"], 0), 0)
