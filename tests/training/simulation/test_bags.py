import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation.bags import draw_bag, simulated_recipe
from gradepanel_training.simulation.cases import draw_cases
from gradepanel_training.simulation.raters import draw_grades, draw_raters


def pooled_cohort(task, seed):
    cases = draw_cases(task, 400, seed)
    grades = draw_grades(task, cases, draw_raters(task), gaps=False)
    pooled = np.stack([draw_bag(task, case).features.mean(axis=0) for case in cases])
    return pooled, np.array([np.bincount(row).argmax() for row in grades])


@pytest.mark.parametrize("name", ["isup", "gleason", "barrett", "budding"])
def test_what_is_learnt_on_one_seed_holds_on_another(name):
    task = load_task(name)
    features, plurality = pooled_cohort(task, seed=2)
    accuracy = LogisticRegression(max_iter=500).fit(*pooled_cohort(task, seed=1)).score(features, plurality)
    assert accuracy > np.bincount(plurality).max() / len(plurality) + 0.2


def test_bags_vary_in_size_around_the_mean_asked_for():
    task = load_task("isup")
    bags = [draw_bag(task, case, tiles=200, features=8) for case in draw_cases(task, 100)]
    sizes = [len(bag.features) for bag in bags]
    assert np.mean(sizes) == pytest.approx(200, rel=0.1)
    assert len(set(sizes)) > 20
    assert all(len(np.unique(bag.coords, axis=0)) == bag.slide.tiles == len(bag.features) for bag in bags)


def test_bags_from_different_feature_spaces_have_different_recipes():
    isup, other = load_task("isup"), load_task("barrett").model_copy(update={"mpp": 0.96})
    assert len({simulated_recipe(*space).key for space in [(isup, 64), (isup, 32), (other, 64)]}) == 3
