"""Which cases are one patient's. Where in doubt they are, since that can only make a test harder."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from gradepanel.cohorts.patients import fingerprint, first_linked, pseudonym


class Identity(NamedTuple):
    case_id: str
    patient_key: str | None
    accession: tuple[str, str] | None
    """With its issuer first."""
    slide_hashes: Sequence[str]


class Patient(NamedTuple):
    name: str
    has_key: bool


def name_patients(cases: Sequence[Identity]) -> list[Patient]:
    """Give one name to the cases that share a key, an accession or a slide, whichever account sent them.

    It stands for their first key, which another cohort may know them by, or else for their first case.
    """
    firsts = first_linked(map(_marks, cases))
    keys: dict[int, str] = {}
    for first, case in zip(firsts, cases, strict=True):
        if case.patient_key:
            keys.setdefault(first, case.patient_key)
    return [Patient(pseudonym(keys.get(first, cases[first].case_id)), first in keys) for first in firsts]


def _marks(case: Identity) -> Iterator[Hashable]:
    if case.patient_key:
        yield "key", fingerprint(case.patient_key)
    if case.accession:
        yield "accession", *(part.casefold() for part in case.accession)
    yield from case.slide_hashes
