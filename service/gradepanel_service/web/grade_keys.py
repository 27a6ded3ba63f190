"""Which key chooses which class."""

import re
from collections.abc import Sequence


def grade_keys(classes: Sequence[str]) -> dict[str, str]:
    """Give each class a key: the digit in its name if it has one, or 3 would choose G5 of benign, G3, G4, G5.

    The others get the remaining digits in order, as far as those go.
    """
    digits = ["".join(re.findall("[0-9]", name)) for name in classes]
    own = {
        name: digit
        for name, digit in zip(classes, digits, strict=True)
        if len(digit) == 1 and digits.count(digit) == 1
    }
    free = [key for key in ("0123456789" if own else "1234567890") if key not in own.values()]
    return own | dict(zip((name for name in classes if name not in own), free, strict=False))
