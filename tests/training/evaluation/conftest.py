import pytest
from tests.support.cohorts import simulated_cohort

from gradepanel_training.evaluation.experiment import run_experiment
from gradepanel_training.evaluation.plan import Request, plan_evaluation
from gradepanel_training.exposure import Exposure


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    return simulated_cohort(tmp_path_factory.mktemp("cohort"), "barrett", cases=150, tiles=4, features=12)


@pytest.fixture(scope="session")
def features(cohort):
    return cohort.files[0][0].parent


@pytest.fixture(scope="session")
def experiment(tmp_path_factory):
    """Two folds of barely trained networks, with no report."""

    def experiment(cohort, methods=("hod",), tuned_on=None, workers=1, store=None, progress=None, **options):
        request = Request(methods, **{"folds": 2, "settings": {"epochs": 2, "fold_models": 2}} | options)
        (results,) = run_experiment(
            [cohort],
            plan_evaluation(cohort.table, cohort.rows, tuned_on or Exposure(), request),
            store or tmp_path_factory.mktemp("trials"),
            device="cpu",
            workers=workers,
            report=lambda _: None,
            progress=progress or (lambda *_: None),
        )
        return results

    return experiment
