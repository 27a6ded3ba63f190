"""Which cases are one patient's. Where in doubt they are, since that can only make a test harder."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from gradepanel.cohorts.patients import fingerprint, first_linked


class Identity(NamedTuple):
    case_id: str
    patient_key: str | None
    accession: tuple[str, str] | None
    """With its issuer first."""
    slide_hashes: Sequence[str]


def group_by_patient(cases: Sequence[Identity]) -> list[list[Identity]]:
    """Group the cases that share a key, an accession or a slide, whichever account sent them."""
    groups: dict[int, list[Identity]] = {}
    for first, case in zip(first_linked(map(_marks, cases)), cases, strict=True):
        groups.setdefault(first, []).append(case)
    return list(groups.values())


def _marks(case: Identity) -> Iterator[Hashable]:
    if case.patient_key:
        yield "key", fingerprint(case.patient_key)
    if case.accession:
        yield "accession", *(part.casefold() for part in case.accession)
    yield from case.slide_hashes
