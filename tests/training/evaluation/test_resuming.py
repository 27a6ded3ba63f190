import shutil
from dataclasses import replace

import numpy as np
import pytest
from tests.support.bundles import editing_bag

from gradepanel_training import Goal, evaluate
from gradepanel_training.cohorts.cohort import load_cohort
from gradepanel_training.evaluation.trial import Trial
from gradepanel_training.exposure import Exposure

SETTINGS = {"epochs": 2, "fold_models": 2}


def interrupt(done, total):
    raise KeyboardInterrupt


@pytest.fixture
def trained(monkeypatch):
    """The trials that were really run."""
    trials, run = [], Trial.run
    monkeypatch.setattr(Trial, "run", lambda trial: trials.append(trial) or run(trial))
    return trials


def test_an_interrupted_evaluation_resumes_and_writes_the_same_report(cohort, features, tmp_path, trained):
    table, said = cohort.table.subset(np.arange(45)), []
    options = {
        "methods": ["hod"],
        "folds": 2,
        "settings": SETTINGS,
        "workers": 1,
        "report": said.append,
    }
    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    evaluate(table, features, whole, **options)
    with pytest.raises(KeyboardInterrupt):
        evaluate(table, features, resumed, progress=interrupt, **options)

    (kept,) = (path for path in resumed.rglob("*") if path.is_file())
    with np.load(kept, allow_pickle=False) as arrays:
        assert {arrays[key].dtype.kind for key in arrays} <= set("biuf")
    assert not [name for name in (*table.cases, *table.patients) if name.encode() in kept.read_bytes()]

    evaluate(table, features, resumed, **options)
    assert len(trained) == 4 + 4
    assert "Resuming: 1 of 4 training runs had finished." in said
    assert {path.name: path.read_bytes() for path in resumed.iterdir()} == {
        path.name: path.read_bytes() for path in whole.iterdir()
    }


def test_a_trial_read_from_its_file_is_the_trial_that_was_run(cohort, experiment, trained):
    row = experiment(cohort.subset(np.arange(45)), ["ldm"]).section("methods")["ldm"]
    (direct,) = trained[0].run()
    assert row.fits[0].policies == direct.fit.policies
    assert np.array_equal(row.fits[0].latent_map.grades, direct.fit.latent_map.grades)
    part = direct.parts[1]
    for name in ("distribution", "flagged", "grade_set", "split_probability"):
        assert np.array_equal(getattr(row.scored[0], name)[part.cases], getattr(part.scored, name))


def test_no_trial_is_reused_once_an_input_or_a_setting_has_changed(cohort, experiment, tmp_path, trained):
    table, store = cohort.table.subset(np.arange(45)), tmp_path / "trials"
    (bags := tmp_path / "bags").mkdir()
    for (path,) in cohort.files[:45]:
        shutil.copy(path, bags)

    def runs(table=table, **options):
        trained.clear()
        experiment(load_cohort(table, bags), ["prior"], store=store, **options)
        return len(trained)

    assert (runs(), runs()) == (2, 0)
    answers = table.answers.copy()
    answers[0, 0] = (answers[0, 0] + 1) % 3
    assert runs(replace(table, answers=answers)) == 2
    assert runs(replace(table, task=table.task.model_copy(update={"consensus": 0.9}))) == 2
    for change in (
        {"seed": 1},
        {"paper": True},
        {"goal": Goal(review_share=0.5)},
        {"settings": SETTINGS | {"epochs": 3}},
        {"tuned_on": Exposure.of(table.subset([0]))},
    ):
        assert runs(**change) == 2, change
    assert (runs(limited_labels=1), runs(limited_labels=2)) == (2, 2)
    with editing_bag(next(bags.iterdir())) as file:
        file["features"][0, 0] += 1
    assert (runs(), runs()) == (2, 0)

    for path in store.iterdir():
        path.write_bytes(path.read_bytes()[:-99])
    assert runs() == 2
