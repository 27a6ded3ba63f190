"""What a lab needs to know about a model on held-out cases. A bundle's manifest and card hold this."""

import numpy as np

from gradepanel.scoring.divergence import kl_by_case
from gradepanel.scoring.outcomes import is_wrong, missed_and_at_risk, missed_disease
from gradepanel.scoring.shares import Share, share_of
from gradepanel.triage.assessment import ErrorKind
from gradepanel.values import Bools, Floats, Value
from gradepanel_training.scoring.figures import figures
from gradepanel_training.scoring.inference import gain_p_value
from gradepanel_training.scoring.scored_cases import ScoredCases

CURVE_POINTS = 50


class Workload(Value):
    """The shares of cases and of patients that are reviewed, and of the rest that hold an error."""

    cases_reviewed: float
    case_error: float | None
    patients_reviewed: float
    patient_error: float | None


class GradeSensitivity(Value):
    """How the cases with one reference grade fared."""

    graded_right: Share
    right_or_flagged: Share


class Validation(Value):
    cases: int
    patients: int
    figures: dict[str, float | None]
    prior_kl: float | None
    """The KL of the training cases' class frequencies."""
    prior_p: float
    """The p-value of the model's gain over those frequencies, one-sided and paired by patient."""
    flagged: Share
    cleared_error: Share
    missed_disease: Share | None = None
    """The cases cleared as free of disease, among those that have it. It is None in a bundle of format 1."""
    missed: dict[str, Share]
    """The cases cleared below each boundary, among those at or above it."""
    sensitivity: dict[str, GradeSensitivity]
    workload: Workload
    workload_curve: tuple[Workload, ...]
    """The workload as ever more of the most doubtful cases are reviewed."""

    @property
    def least_caught(self) -> tuple[str, int, int] | None:
        """Return the grade most often cleared as another, with those cases and all its cases; or None."""
        shares = {grade: row.right_or_flagged for grade, row in self.sensitivity.items()}
        slipped = [(grade, s.of - s.count, s.of) for grade, s in shares.items() if s.count < s.of]
        return max(slipped, key=lambda row: row[1] / row[2], default=None)


def prior_p_value(scored: ScoredCases, frequencies: Floats) -> float:
    """Return the p-value of the model's gain in KL over the class frequencies, one-sided and paired by
    patient.
    """
    gains = _prior_kl(scored, frequencies) - kl_by_case(scored.ratings.counts, scored.distribution)
    return gain_p_value(gains, scored.ratings.patient_numbers)


def _prior_kl(scored: ScoredCases, frequencies: Floats) -> Floats:
    return kl_by_case(scored.ratings.counts, np.broadcast_to(frequencies, scored.distribution.shape))


def validate(
    scored: ScoredCases, frequencies: Floats, errors: ErrorKind, boundary: str | None = None
) -> Validation:
    """Measure a model on held-out cases.

    `frequencies` is what the `prior` method would say. `boundary` is counted beside the task's own.
    """
    ratings, task, grade = scored.ratings, scored.ratings.task, scored.grade
    reference, patients, cleared = ratings.reference, ratings.patient_numbers, ~scored.flagged
    mistaken = is_wrong(task, grade, reference, errors)
    prior_kl = _prior_kl(scored, frequencies)

    def missed(name: str) -> Share:
        return share_of(*missed_and_at_risk(task, grade, reference, name, cleared), patients)

    def workload(flagged: Bools) -> Workload:
        # One flag opens the patient's whole accession, and one error spoils it.
        opened, spoilt = np.bincount(patients, flagged) > 0, np.bincount(patients, mistaken) > 0
        return Workload(
            cases_reviewed=flagged.mean(),
            case_error=None if flagged.all() else mistaken[~flagged].mean(),
            patients_reviewed=opened.mean(),
            patient_error=None if opened.all() else spoilt[~opened].mean(),
        )

    thresholds = np.unique(np.quantile(scored.doubt, np.linspace(0, 1, CURVE_POINTS), method="nearest"))
    return Validation(
        cases=len(ratings),
        patients=ratings.patient_count,
        figures=figures(scored, errors),
        prior_kl=float(np.nanmean(prior_kl)) if np.isfinite(prior_kl).any() else None,
        prior_p=prior_p_value(scored, frequencies),
        flagged=share_of(scored.flagged, np.ones_like(cleared), patients),
        cleared_error=share_of(mistaken, cleared, patients),
        missed_disease=share_of(*missed_disease(task, grade, reference, cleared), patients),
        missed={name: missed(name) for name in task.classes if name in (*task.boundaries, boundary)},
        sensitivity={
            name: GradeSensitivity(
                graded_right=share_of(grade == index, reference == index, patients),
                right_or_flagged=share_of((grade == index) | scored.flagged, reference == index, patients),
            )
            for index, name in enumerate(task.classes)
        },
        workload=workload(scored.flagged),
        workload_curve=tuple(workload(scored.always_flagged | (scored.doubt > t)) for t in thresholds[::-1]),
    )
