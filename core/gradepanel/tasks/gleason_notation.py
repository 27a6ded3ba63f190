"""The ways in which pathologists write a prostate biopsy's result, reduced to one name for each."""

import re
import unicodedata

ASAP = "ASAP"
"""Atypical small acinar proliferation: suspicious for cancer, but too little to call it."""
GROUPS = ("GG0", "GG1", "GG2", "GG3", "GG4", "GG5")
GROUP_OF_PATTERNS = {"00": 0, "33": 1, "34": 2, "43": 3, "44": 4, "35": 4, "53": 4, "45": 5, "54": 5, "55": 5}
GROUPS_OF_SUM = {"6": {1}, "7": {2, 3}, "7a": {2}, "7b": {3}, "8": {4}, "9": {5}, "10": {5}}
ROMAN = ("0", "i", "ii", "iii", "iv", "v")

_GLEASON = r"(?:gleason(?:'?s)?|gl\.?|gs)(?: ?(?:score|sum|grade))?"
_GROUP = r"(?:who[ /]?)?(?:isup|who)(?: ?(?:grade ?group|grade|group|gg))?|grade ?group|gr?g"
_PARTS = (
    rf"(?:(?:{_GLEASON}|prognostic) ?)?(?:{_GROUP})[ :=]*(?P<group>[0-5]|iv|v|i{{1,3}})",
    rf"(?:{_GLEASON}[ :=(]*)?(?P<patterns>\d ?\+ ?\d)(?! ?\+ ?\d)",
    rf"(?:{_GLEASON}[ :=]*)?(?P<sum>10|7 ?[ab]|[6-9])(?:/10)?",
    r"(?P<asap>asap|atypical small acinar proliferation|(?:pin ?)?atyp)",
    r"(?P<benign>benign|hg ?pin|high grade (?:pin|prostatic intraepithelial neoplasia))",
    r"(?P<cancer>(?:prostatic )?(?:acinar )?(?:adeno)?carcinoma)",
    "and|with",
)
_PART = re.compile(rf"[ ,;:=/&+()\[\]]*(?:{'|'.join(_PARTS)})(?!\w|[.,]\d)[ .)\]]*")
_PATTERN = re.compile(rf"(?:{_GLEASON}|(?:gleason )?pattern|gp)[ :=]*([3-5])")


def plain_name(text: str) -> str | None:
    """Return one of `GROUPS`, `ASAP`, or a lone pattern such as "GP4", or None if `text` is not exactly one
    of them.
    """
    words = _words(text)
    if pattern := _PATTERN.fullmatch(words):
        return f"GP{pattern[1]}"
    parts = _parts(words)
    if groups := _fitting_groups(words, parts):
        return GROUPS[min(groups)] if len(groups) == 1 else None
    kinds = {kind for kind, _ in parts}
    if kinds and kinds <= {"asap", "benign"}:
        return ASAP if "asap" in kinds else GROUPS[0]
    return None


def why_unclear(text: str) -> str | None:
    """Return a sentence on why `text`, though it is Gleason notation, names no single grade group."""
    words = _words(text)
    parts = _parts(words)
    sums = {value for kind, value in parts if kind == "sum"}
    if sums == {"7"} and len(parts) == 1:
        return "Gleason 7 is two grade groups: write 3+4 or 4+3."
    if words.isdigit() and sums:
        return f"A bare number is a grade group: write 'Gleason {words}' for a score."
    if len(parts) > 1 and _fitting_groups(words, parts) == set():
        return "Its parts contradict each other."
    return None


def _words(text: str) -> str:
    # A hyphen after a letter joins words. After a digit it makes a range, which is no grade.
    folded = re.sub(r"(?<=\d)[.,]0+$", "", unicodedata.normalize("NFKC", text).casefold().strip())
    return re.sub(r"(?:[\s_]|(?<=[a-z])-)+", " ", folded)


def _parts(words: str) -> list[tuple[str, str]]:
    """Return each statement's kind and value, or nothing if any of the text is not understood."""
    parts, at = [], 0
    while at < len(words):
        if not (part := _PART.match(words, at)):
            return []
        if kind := part.lastgroup:
            parts.append((kind, re.sub("[ +]", "", part[kind])))
        at = part.end()
    return parts


def _fitting_groups(words: str, parts: list[tuple[str, str]]) -> set[int] | None:
    """Return the grade groups that every part allows, or None if no part states a grade."""
    allowed = []
    for kind, value in parts:
        if kind == "group":
            allowed.append({int(value) if value.isdigit() else ROMAN.index(value)})
        elif kind == "patterns":
            allowed.append({GROUP_OF_PATTERNS[value]} if value in GROUP_OF_PATTERNS else set())
        elif kind == "sum":
            allowed.append(GROUPS_OF_SUM[value])
    sums = {sum(map(int, value)) for kind, value in parts if kind == "patterns"}
    if len(sums | {int(value.rstrip("ab")) for kind, value in parts if kind == "sum"}) > 1:
        return set()
    # With nothing to say that it is a score, a 6 may be the last of six codes.
    bare = all(
        kind == "sum" and value.isdigit() for kind, value in parts if kind in ("group", "patterns", "sum")
    )
    if not allowed or (bare and not re.search(rf"\b{_GLEASON}", words)):
        return None
    # HGPIN may lie beside a cancer. "Benign" or ASAP beside a grade is a hedge.
    for kind, value in parts:
        if kind == "cancer":
            allowed.append({1, 2, 3, 4, 5})
        elif kind == "asap" or value == "benign":
            allowed.append(set() if kind == "asap" else {0})
    return set.intersection(*allowed)
