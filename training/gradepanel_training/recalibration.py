"""A new version of a bundle, with the same weights and a site's own calibration."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.bundles.manifest import ARRAYS
from gradepanel_training.bundling.assembly import bundle_draft, class_frequencies, finish
from gradepanel_training.bundling.record import Census, TrainingRecord
from gradepanel_training.calibrating.goal import Goal
from gradepanel_training.calibrating.predictions import Predictions
from gradepanel_training.calibrating.triage import fit_triage
from gradepanel_training.cohort import Report, load_cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.exposure import CALIBRATED_ON, TRAINED_ON, Exposure
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.ratings.splits import SITE_SHARES, assign_splits
from gradepanel_training.ratings.wording import first_few

LEAST_FITTING = 20
"""With fewer, the limit on familiarity is so loose that other stains and scanners pass."""


def calibrate(
    ratings: Ratings,
    features: Path,
    bundle: Bundle,
    out: Path,
    *,
    goal: Goal = Goal(),  # noqa: B008 (frozen)
    seed: int = 0,
    skip_missing: bool = False,
    report: Report = print,
) -> Bundle:
    """Refit the distribution and what is familiar on the train split, and the thresholds on calibration.

    No weight changes, so most of a table with no split column goes to calibration. A `goal` with no budget
    or bound keeps the bundle's.
    """
    manifest = bundle.manifest
    if ratings.task != manifest.task:
        raise TrainingError(f"The ratings must be read with the task of {bundle.name}: bundle.manifest.task.")
    if out.resolve() == bundle.folder.resolve():
        raise TrainingError("Give --out a new folder, so that the version that is in use is kept.")
    goal = goal.or_that_of(manifest.policy)
    goal.promise(manifest.task)
    if len(known := np.flatnonzero(Exposure.read(bundle.folder / TRAINED_ON).covers(ratings))):
        raise TrainingError(
            f"{bundle.name} was trained on the patients of {len(known):,} of these cases: "
            f"{first_few([ratings.locate(case) for case in known.tolist()], 5)}. Remove them, "
            "or if they are other people under the same names, rename them."
        )
    cohort = load_cohort(ratings, features, skip_missing=skip_missing, report=report)
    bundle.check_recipe(cohort.recipe)
    fitting, calibration, test = cohort.split(assign_splits(ratings, seed, SITE_SHARES))
    if not len(calibration):
        raise TrainingError("The calibration split has no case. Give some rows the split 'calibration'.")
    _require_enough_to_fit(fitting.ratings, calibration.ratings)
    report(f"Splits: {len(fitting):,} to fit, {len(calibration):,} calibration and {len(test):,} test cases.")

    with bundle_draft(out) as draft:
        for name in manifest.files.keys() - {ARRAYS}:
            (draft / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(bundle.folder / name, draft / name)
        fitted, tested = (Predictions.served(part, bundle.head) for part in (fitting, calibration))
        triage = fit_triage(fitted, np.ones(len(fitted), bool), tested, goal, seed)
        (Exposure.of(fitting.ratings) | Exposure.of(calibration.ratings)).write(draft / CALIBRATED_ON)
        frequencies = class_frequencies((fitting if len(fitting) else calibration).ratings)
        record = TrainingRecord.model_validate(manifest.training).model_copy(
            update={
                "frequencies": tuple(frequencies.tolist()),
                "recalibrated_from": f"{bundle.name} {manifest.version}",
                "site_splits": Census.of_splits(fitting.ratings, calibration.ratings, test.ratings),
            }
        )
        changes = {
            "created": datetime.now(UTC),
            "demonstration": manifest.demonstration or cohort.simulated,
            "calibration": triage.calibration,
            "policy": triage.policy,
            "training": record.model_dump(mode="json"),
        }
        finish(draft, manifest.model_copy(update=changes), bundle.head, triage, test, frequencies)
    return load_bundle(out)


def _require_enough_to_fit(fitting: Ratings, calibration: Ratings) -> None:
    """With no train split, a third of the calibration patients take its place."""
    patients = len(set(fitting.patients)) or len(set(calibration.patients)) // 3
    if patients < LEAST_FITTING:
        raise TrainingError(
            f"Learning what is familiar at a site takes {LEAST_FITTING} patients, and this table leaves "
            f"{patients} for it. With no split column, that needs about {4 * LEAST_FITTING} patients in all."
        )
