from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import ratings_of

from gradepanel import GradepanelError
from gradepanel_training import evaluate, train
from gradepanel_training.evaluation.plan import Request, plan_evaluation
from gradepanel_training.exposure import Exposure

RATINGS = ratings_of(np.random.default_rng(0).integers(0, 6, (100, 4)))


def methods_of(ratings, tuned_on=None, **options):
    plan = plan_evaluation(ratings, np.arange(len(ratings)), tuned_on or Exposure(), Request(**options))
    return [variant.name for variant in plan.variants if variant.section == "methods"]


def test_a_panel_brings_the_consensus_network_that_its_paper_claims_to_beat():
    assert methods_of(RATINGS, methods=["panel"]) == ["prior", "consensus", "panel"]
    assert methods_of(RATINGS, methods=["hod"]) == ["prior", "hod"]


def test_for_vote_counts_methods_that_need_raters_are_left_out_unless_named():
    counted = replace(RATINGS, named_raters=False)
    assert methods_of(counted) == ["prior", "majority", "consensus", "hod", "auto"]
    for options in ({"methods": ["hod", "panel"]}, {"sweep": True}):
        with pytest.raises(GradepanelError, match="vote counts names no rater"):
            methods_of(counted, **options)


def test_too_few_patients_for_any_fold_are_refused_with_no_bag_and_no_training():
    split = replace(RATINGS, splits=("train",) * 62 + ("calibration",) * 18 + ("test",) * 20)
    assert methods_of(split, methods=["hod"])
    with pytest.raises(GradepanelError, match="takes 20 new patients, and it has 18"):
        methods_of(split, Exposure.of(split.subset(np.arange(62))))
    with pytest.raises(GradepanelError, match="each of its 20 fold models, and there are 10 patients"):
        methods_of(RATINGS.subset(np.arange(20)), folds=2, settings={"fold_models": 20})


def test_an_output_that_cannot_be_written_is_refused_before_any_bag_is_looked_for(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "out/report.html").mkdir(parents=True)
    for out, message in (("file/out", "Can't write into"), ("out", "report.html is a folder")):
        with pytest.raises(GradepanelError, match=message):
            evaluate(RATINGS, tmp_path / "no-bags", tmp_path / out)


def test_a_bundle_that_learnt_nothing_says_so_and_clears_nothing(cohort, features, tmp_path):
    settings = {"epochs": 1, "fold_models": 2, "learning_rate": 1e-9}
    bundle = train(cohort.table, features, tmp_path / "model", method="hod", settings=settings, paper=True)
    assert "The model has learnt next to nothing" in bundle.manifest.policy.shortfall
