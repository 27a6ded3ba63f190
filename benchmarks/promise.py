"""Does the promise hold, and what does it cost? On simulated bags, where the true rates can be counted.

    python -m benchmarks.promise [--draws 200]

One model is trained. Each draw calibrates it on 1,000 patients from a large population, and the policy's true
error is then counted on the whole population.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from tests.support.cohorts import simulated_cohort
from tests.support.promises import Draw, judge_draws

from gradepanel_training import Goal
from gradepanel_training.calibration.predictions import Predictions
from gradepanel_training.calibration.triage import TrainingCalibration
from gradepanel_training.fitting.fitter import Fitter

TRAINING_CASES, POPULATION = 1000, 8000
BAGS = {"raters": 20, "tiles": 40, "features": 64}
GOALS = {
    "--max-error 0.05": Goal(max_error=0.05),
    "--max-error 0.05 --errors boundary": Goal(max_error=0.05, errors="boundary"),
    "--max-missed 0.05 --boundary GG2": Goal(max_missed=0.05, boundary="GG2"),
    "--max-missed 0.02 --boundary GG2": Goal(max_missed=0.02, boundary="GG2"),
    "--max-error 0.05 --max-missed 0.05 --boundary GG2": Goal(
        max_error=0.05, max_missed=0.05, boundary="GG2"
    ),
}


def world():
    with tempfile.TemporaryDirectory() as scratch:
        cohort = simulated_cohort(Path(scratch, "train"), cases=TRAINING_CASES, **BAGS)
        others = simulated_cohort(Path(scratch, "population"), cases=POPULATION, seed=1, **BAGS)
        model = Fitter(cohort).fit("hod")
        train = Predictions.of(cohort, model.out_of_fold)
        groundwork = TrainingCalibration.out_of_fold(train, np.ones(len(train), bool), seed=0)
        return groundwork, Predictions.of(others, model.opinions(others))


def report(groundwork, population, draws):
    print("| Goal | Error broken | Missed broken | Cleared | Hindsight | Ratio | Coverage | Set size |")
    print("|---" * 8 + "|")
    for name, goal in GOALS.items():
        mean = Draw(*np.mean(list(judge_draws(groundwork, population, goal, draws)), axis=0))
        errors = round(mean.error_bound_broken * draws) if goal.max_error else ""
        misses = round(mean.missed_bound_broken * draws) if goal.max_missed else ""
        print(
            f"| `{name}` | {errors} | {misses} | {mean.cleared:.1%} | {mean.hindsight:.1%} "
            f"| {mean.cleared / mean.hindsight:.2f} | {mean.coverage:.1%} | {mean.set_size:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    report(*world(), parser.parse_args().draws)
