"""Whether a table can still calibrate a model once an encoder has been tuned on its train split."""

from pathlib import Path

import numpy as np

from gradepanel.slides.formats.kinds import IMAGE_SUFFIXES
from gradepanel_training.calibration.triage import require_enough_patients
from gradepanel_training.errors import TrainingError
from gradepanel_training.exposure import Exposure
from gradepanel_training.progress import Report
from gradepanel_training.ratings.files import describe_missing, match_files
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.ratings.splits import assign_splits


def check_later_steps(ratings: Ratings, images: Path, tuned_on: Exposure, seed: int, report: Report) -> None:
    """Raise if the table's own splits set patients aside, but too few for `train` and `evaluate`.

    Without a split column `evaluate` can still cross-validate, and without the images of those who are set
    aside the encoder is likely meant for another cohort. So those only get a warning.
    """
    splits, files = assign_splits(ratings, seed), match_files(ratings, images, IMAGE_SUFFIXES)
    if missing := describe_missing(ratings, files):
        report(f"WARNING: {missing} Tuning does not need them, but a model of this table will.")
    train, calibration = ratings.subset(splits.train), ratings.subset(splits.calibration)
    try:
        require_enough_patients(
            train, ~tuned_on.covers(train), calibration.subset(~tuned_on.covers(calibration))
        )
    except TrainingError as refusal:
        aside = np.concatenate([splits.calibration, splits.test])
        if ratings.splits is not None and any(files[case] for case in aside):
            raise TrainingError(
                f"After tuning, `train` and `evaluate` would refuse this table. {refusal} "
                "If the encoder is for another cohort, give --encoder-only."
            ) from refusal
        report(f"WARNING: after tuning, `train` will refuse this table. {refusal}")
