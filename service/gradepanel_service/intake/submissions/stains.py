"""Which of a LIS's names for a stain are graded."""

import re
from collections.abc import Iterable

_H_AND_E = re.compile(r"(h|ha?ematoxyline?)(and)?(e|eosine?)")
_QUALIFIER = re.compile(
    r"stain(ed|ing)?|routine|initial|repeat|re|(re)?cuts?|rescan|deepers?|sections?|(levels?|l|x)?\d*"
)


def is_graded(stain: str | None, graded_stains: Iterable[str]) -> bool:
    return stain is None or _plain(stain) in map(_plain, graded_stains)


def _plain(stain: str) -> str:
    """Reduce a stain's name to letters and digits, and to the same for every plain name of H&E."""
    words = re.findall(r"[^\W_]+", stain.casefold())
    if words[:2] == ["he", "4"]:  # HE-4 is an antibody, and no fourth level.
        return "".join(words)
    bare = "".join(word for word in words if not _QUALIFIER.fullmatch(word))
    return "he" if _H_AND_E.fullmatch(bare) else "".join(words)
