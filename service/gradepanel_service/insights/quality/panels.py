"""What people and models have said of some cases, as arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gradepanel.bundles.manifest import Manifest
from gradepanel.scoring.votes import NO_GRADE, count_pairs, plurality_grade
from gradepanel.tasks.task import Task
from gradepanel.values import Bools, Ints


class StoredVerdict(NamedTuple):
    """One finished analysis of a case's present slides."""

    number: int
    created_at: datetime
    grade: str | None
    flagged: bool


@dataclass(slots=True)
class ReadCase:
    """A case with its reads. An answer outside the classes is None."""

    id: str
    created_at: datetime
    patient: str
    task: Task
    slide_ids: set[str]
    audit_sample: bool
    has_quorum: bool
    reads: dict[int, str | None] = field(default_factory=dict)
    """The blind ones, by account, in the order that they were made."""
    signed: list[str | None] = field(default_factory=list)
    """Each revision's."""
    verdicts: dict[tuple[str, str], StoredVerdict] = field(default_factory=dict)
    """By model and version."""
    failed_shadows: tuple[str, ...] = ()
    """Their folders, since a failure has no version."""

    def verdict_of(self, model: str, manifest: Manifest) -> StoredVerdict | None:
        verdict = self.verdicts.get((model, manifest.version))
        # A version that is rerun on a case older than itself may have been trained on that case.
        return None if verdict and self.created_at < manifest.created < verdict.created_at else verdict


@dataclass(frozen=True, eq=False)
class Panels:
    """Cases of one task. An answer is a class's index, or `len(task.classes)` for any outside them."""

    task: Task
    cases: Sequence[ReadCase]

    @classmethod
    def of(cls, task: Task, cases: Iterable[ReadCase]) -> "Panels":
        return cls(task, [case for case in cases if scale_of(case.task) == scale_of(task)])

    def answers(self, grades: Iterable[str | None]) -> Ints:
        return np.array([self._indexes.get(grade, len(self.task.classes)) for grade in grades], int)

    @cached_property
    def reads(self) -> tuple[Ints, Ints, Ints]:
        """Each blind read's case, account and answer."""
        return (
            np.repeat(np.arange(len(self.cases)), np.array([len(case.reads) for case in self.cases], int)),
            np.array([account for case in self.cases for account in case.reads], int),
            self.answers(grade for case in self.cases for grade in case.reads.values()),
        )

    @cached_property
    def counts(self) -> Ints:
        cases, _, answers = self.reads
        return count_pairs(cases, answers, (len(self.cases), len(self.task.classes) + 1))

    @cached_property
    def first_read(self) -> Ints:
        return self.answers(next(iter(case.reads.values()), None) for case in self.cases)

    @cached_property
    def reference(self) -> Ints:
        """The blind reads' plurality, or `NO_GRADE` for a tie or an answer outside the classes.

        Whatever follows the reveal may have given way to the model, so a signed result stands in only
        where no read was blind.
        """
        signed = self.answers(case.signed[-1] if case.signed else None for case in self.cases)
        stand_in = np.where(signed < len(self.task.classes), signed, NO_GRADE)
        return np.where(self.counts.any(axis=1), plurality_grade(self.counts, self.task), stand_in)

    @cached_property
    def settled(self) -> Bools:
        """Whether the reference holds. It does before a split's meeting, or hard cases would drop out."""
        return np.array([case.has_quorum and bool(case.reads or case.signed) for case in self.cases], bool)

    @cached_property
    def patients(self) -> Ints:
        return np.unique([case.patient for case in self.cases], return_inverse=True)[1]

    @cached_property
    def _indexes(self) -> Mapping[str | None, int]:
        return {name: index for index, name in enumerate(self.task.classes)}


@dataclass(frozen=True, eq=False)
class VersionVerdicts:
    """The cases that one version has a verdict on."""

    manifest: Manifest
    panels: Panels
    verdicts: Sequence[StoredVerdict]

    @classmethod
    def of(cls, model: str, manifest: Manifest, cases: Iterable[ReadCase]) -> "VersionVerdicts":
        panels = Panels.of(manifest.task, (case for case in cases if case.verdict_of(model, manifest)))
        return cls(manifest, panels, [case.verdicts[model, manifest.version] for case in panels.cases])

    @cached_property
    def graded(self) -> Bools:
        return np.array([verdict.grade is not None for verdict in self.verdicts], bool)

    @cached_property
    def grade(self) -> Ints:
        """Each case's grade. It means nothing where the case was not `graded`, and such a case is flagged."""
        return np.where(self.graded, self.panels.answers(verdict.grade for verdict in self.verdicts), 0)

    @cached_property
    def flagged(self) -> Bools:
        """Whether the model itself flagged each case, whatever the audit sample or a reader has added."""
        return np.array([verdict.flagged for verdict in self.verdicts], bool)


def scale_of(task: Task) -> tuple[str, tuple[str, ...]]:
    """Return what two tasks must share for reads under one to hold for the other."""
    return task.name, task.classes
