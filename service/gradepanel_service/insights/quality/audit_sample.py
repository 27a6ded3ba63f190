"""What the audit sample says of the cases that a version clears, counted as its promise was."""

from typing import NamedTuple

import numpy as np

from gradepanel.bundles.manifest import Manifest
from gradepanel.scoring.binomial import patients_needed
from gradepanel.scoring.outcomes import is_wrong, missed_and_at_risk
from gradepanel.scoring.shares import Share, exact_share, share_of
from gradepanel.triage.policy import Promise
from gradepanel.values import Bools
from gradepanel_service.insights.quality import schemas
from gradepanel_service.insights.quality.panels import VersionVerdicts

DEFAULT_ERROR = 0.05


class Counts(NamedTuple):
    """The audit sample's counts, in patients."""

    errors: int = 0
    cleared: int = 0
    missed: int = 0
    at_risk: int = 0


def findings(trial: VersionVerdicts) -> schemas.AuditFindings:
    manifest, audited = trial.manifest, _audited(trial)
    error, missed = bounds(manifest, count(trial))
    return schemas.AuditFindings(
        cases=audited.sum(),
        pending=(_drawn(trial) & ~audited).sum(),
        errors=manifest.policy.errors,
        cleared_error=error,
        cleared_error_by_case=error_by_case(trial),
        validated_error=_validated_error(manifest),
        missed=missed,
        boundary=_promise(manifest).boundary if missed else None,
    )


def error_by_case(trial: VersionVerdicts) -> Share:
    return share_of(_wrong(trial), _audited(trial) & ~trial.flagged, trial.panels.patients)


def count(trial: VersionVerdicts) -> Counts:
    panels, tested = trial.panels, _one_case_a_patient(trial)
    cleared = tested & ~trial.flagged
    errors = int((cleared & _wrong(trial)).sum()), int(cleared.sum())
    if (boundary := _promise(trial.manifest).boundary) is None:
        return Counts(*errors)
    missed, at_risk = missed_and_at_risk(panels.task, trial.grade, panels.reference, boundary, cleared)
    return Counts(*errors, int(missed.sum()), int((at_risk & tested).sum()))


def bounds(manifest: Manifest, counts: Counts) -> tuple[schemas.AuditBound, schemas.AuditBound | None]:
    """Check the promised bounds: on the error among cleared cases, and on missed disease if there is one."""
    promise, validated = _promise(manifest), _validated_error(manifest)
    errors, missed = exact_share(counts.errors, counts.cleared), exact_share(counts.missed, counts.at_risk)
    if promise.max_error is not None:
        error = compare_with_bound(errors, promise.max_error, "promise", promise.confidence)
    elif validated is not None and validated.high < 1:
        error = compare_with_bound(errors, validated.high, "validation", promise.confidence)
    else:
        error = compare_with_bound(errors, DEFAULT_ERROR, "default", promise.confidence)
    if promise.max_missed is None:
        return error, None
    return error, compare_with_bound(missed, promise.max_missed, "promise", promise.confidence)


def compare_with_bound(
    observed: Share, at_most: float, source: schemas.BoundSource, confidence: float
) -> schemas.AuditBound:
    needed = max(patients_needed(at_most, confidence, observed.count) - observed.of, 0)
    return schemas.AuditBound(
        observed=observed,
        at_most=at_most,
        source=source,
        confidence=confidence,
        status="exceeded" if observed.low > at_most else "undecided" if needed else "confirmed",
        patients_needed=needed,
    )


def _promise(manifest: Manifest) -> Promise:
    """Return a bound that was promised. One that calibration fell short of was never made."""
    policy = manifest.policy
    return policy.promise if policy.promise and policy.shortfall is None else Promise()


def _validated_error(manifest: Manifest) -> Share | None:
    stored = manifest.validation.get("cleared_error")
    return Share.model_validate(stored) if stored else None


def _drawn(trial: VersionVerdicts) -> Bools:
    return np.array([case.audit_sample for case in trial.panels.cases], bool)


def _audited(trial: VersionVerdicts) -> Bools:
    return _drawn(trial) & trial.panels.settled


def _wrong(trial: VersionVerdicts) -> Bools:
    return is_wrong(trial.panels.task, trial.grade, trial.panels.reference, trial.manifest.policy.errors)


def _one_case_a_patient(trial: VersionVerdicts) -> Bools:
    """Pick each patient's lowest id, which is random, owes nothing to the flag, and stays the same."""
    by_id = np.argsort([case.id for case in trial.panels.cases])
    audited = by_id[_audited(trial)[by_id]]
    _, first = np.unique(trial.panels.patients[audited], return_index=True)
    return np.isin(np.arange(len(by_id)), audited[first])
