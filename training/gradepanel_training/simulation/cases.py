"""Patients and their biopsies, with the hidden truth that both the raters and the pictures come from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from statistics import NormalDist

import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Floats
from gradepanel_training.simulation.scanners import SCANNERS, Scanner
from gradepanel_training.simulation.streams import Stream, cohort_rng

CASE_NAME = r"sim\d+-\d+"
PLAINLY_BENIGN = 0.4
"""Below this severity there is no lesion. From here to 1 there is one that only mimics disease."""
SMALL_FOCUS = 0.15
"""The largest extent that counts as one small focus on a miniature slide."""
SMALL_FOCUS_MM = 1.0
CORE_WIDTH_MM = 0.75
LEAST_LESION_MM = 0.3

_PATIENT_CORRELATION = 0.5
_SMALL_FOCUS_SHARE = 0.16
_INFLAMED_SHARE = 0.2
_CORES = (2, 4)
_CORE_MM = (10, 20)
_LONGEST_MIMIC_MM = 3


@dataclass(frozen=True)
class Core:
    """A needle core of real size. Its lesion is a disc, which the core's sides cut if it is wider."""

    length_mm: float
    lesion_mm: float = 0
    along: float = 0.5
    across: float = 0.5
    """Where the lesion lies, from 0 to 1, in the room that it has."""

    @property
    def lesion_centre_mm(self) -> complex:
        """Return the lesion's centre, measured from the core's left end, and down from its axis."""
        x = self.lesion_mm / 2 + self.along * (self.length_mm - self.lesion_mm)
        return complex(x, (self.across - 0.5) * max(CORE_WIDTH_MM - self.lesion_mm, 0))


@dataclass(frozen=True)
class Case:
    """One biopsy. Only `name`, `patient` and the scanner's name are ever written."""

    seed: int
    index: int
    patient: str
    scanner: Scanner
    severity: float
    """The average rater gives class k from k to k + 1. The first and last classes reach further out."""
    extent: float
    """The share of a miniature slide's tissue that the lesion takes."""
    inflammation: float
    """How inflamed the tissue is, from 0 to 1."""
    rival: int = 0
    rival_share: float = 0.0
    """In a nominal task, this share of the lesion looks like the class `rival`."""
    cores: tuple[Core, ...] = ()
    """The cores of a slide of real size. With none it is a miniature: one core, 2 mm long."""

    @property
    def is_small_focus(self) -> bool:
        if self.cores:
            return 0 < sum(core.lesion_mm for core in self.cores) <= SMALL_FOCUS_MM
        return 0 < self.extent <= SMALL_FOCUS

    @property
    def name(self) -> str:
        return f"sim{self.seed}-{self.index + 1:05d}"

    def rng(self, stream: Stream, *within: int) -> np.random.Generator:
        return cohort_rng(stream, self.seed, self.index, *within)

    def local_severities(self, rng: np.random.Generator, places: int) -> Floats:
        """Return how severe the lesion looks in each of several places."""
        local = self.severity + rng.normal(0, 0.15, places)
        return np.where(rng.random(places) < self.rival_share, self.rival + 0.5, local)


def draw_cases(task: Task, cases: int, seed: int = 0) -> list[Case]:
    """Draw the first `cases` biopsies of the endless cohort that `seed` names."""
    return list(islice(_cohort(task, seed), cases))


def at_real_size(case: Case, lesion_mm: float | None = None) -> Case:
    """Return a case with the same disease, in one of several cores."""
    rng = case.rng(Stream.CORES)
    cores = [Core(length) for length in rng.uniform(*_CORE_MM, rng.integers(*_CORES, endpoint=True)).tolist()]
    chosen = int(rng.integers(len(cores)))
    cores[chosen] = _diseased_core(case, cores[chosen].length_mm, lesion_mm, rng)
    return replace(case, cores=tuple(cores))


def with_one_core(case: Case, length_mm: float) -> Case:
    """Return a case with the same disease, in a piece of core of real width."""
    return replace(case, cores=(_diseased_core(case, length_mm, None, case.rng(Stream.CORES)),))


def _diseased_core(case: Case, length_mm: float, lesion_mm: float | None, rng: np.random.Generator) -> Core:
    """Draw a core with a lesion.

    A lesion's length is log-uniform unless it is given, so that a third of real-size cancers are small.
    """
    size, along, across = rng.random(3).tolist()
    if lesion_mm is None:
        is_mimic = case.severity < 1 and not case.rival_share
        longest = min(length_mm, _LONGEST_MIMIC_MM) if is_mimic else length_mm
        lesion_mm = LEAST_LESION_MM * (longest / LEAST_LESION_MM) ** size if case.extent else 0
    return Core(length_mm, lesion_mm, along, across)


def _cohort(task: Task, seed: int) -> Iterator[Case]:
    indices = count()
    for number in count():
        rng = cohort_rng(Stream.PATIENT, seed, number)
        scanner, burden = SCANNERS[rng.integers(len(SCANNERS))], rng.normal()
        for index in islice(indices, int(rng.integers(2, 5))):
            yield _biopsy(task, seed, index, f"sim{seed}-p{number + 1:05d}", scanner, burden)


def _biopsy(task: Task, seed: int, index: int, patient: str, scanner: Scanner, burden: float) -> Case:
    rng = cohort_rng(Stream.CASE, seed, index)
    classes = len(task.classes)
    score = _PATIENT_CORRELATION**0.5 * burden + (1 - _PATIENT_CORRELATION) ** 0.5 * rng.normal()
    rank = NormalDist().cdf(score)
    inflammation = rng.uniform(0.4, 1) if rng.random() < _INFLAMED_SHARE else rng.uniform(0, 0.15)
    if not task.ordinal:
        main = min(int(rank * classes), classes - 1)
        rival = int(main + rng.integers(1, classes)) % classes
        extent, rival_share = rng.uniform(0.5, 1), 0.5 * rng.random() ** 1.5
        return Case(seed, index, patient, scanner, main + 0.5, extent, inflammation, rival, rival_share)
    severity = _severity_at(rank, classes)
    if severity < PLAINLY_BENIGN:
        extent = 0.0
    elif severity > 1 and rng.random() < _SMALL_FOCUS_SHARE:
        extent = rng.uniform(0.08, SMALL_FOCUS)
    else:
        usual = np.interp(severity, [PLAINLY_BENIGN, 1.5, classes + 0.5], [0.2, 0.55, 0.9])
        extent = min(1.0, float(usual) * rng.uniform(0.8, 1.25))
    return Case(seed, index, patient, scanner, severity, extent, inflammation)


def _severity_at(rank: float, classes: int) -> float:
    """Return the severity at a quantile.

    As in a biopsy service, low grades are the commonest, and the open-ended top grade collects a tail.
    """
    shares = np.interp(np.linspace(0, 5, classes), range(6), [0.2, 0.39, 0.23, 0.07, 0.04, 0.07])
    if classes < 4:
        shares = np.linspace(1.5, 1, classes)
    edges = [-0.6, *range(1, classes), classes + 0.6]
    return float(np.interp(rank, np.cumsum([0, *shares]) / shares.sum(), edges))
