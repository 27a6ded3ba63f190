import numpy as np
from tests.support.cohorts import ratings_of

from gradepanel_training.fitting.loop import History
from gradepanel_training.fitting.panels import choose_panels, converged


def test_a_rater_converges_when_loss_and_accuracy_both_settle_for_ten_epochs():
    flat, jumpy = np.r_[np.linspace(2, 1, 5), np.ones(11)], np.tile([0.2, 0.8], 8)
    loss, accuracy = np.c_[flat, flat, jumpy, flat * np.nan], np.c_[flat, jumpy, flat, flat]
    assert converged(History(loss, accuracy, 5), 0.01).tolist() == [True, False, False, False]
    assert not converged(History(loss[:10], accuracy[:10], 5), 9).any()


def panels_of(settled):
    """Rater r errs on a share r/20 of cases. Raters 0 to 3 have one and the same virtual self."""
    random = np.random.default_rng(0)
    truth = random.integers(6, size=(400, 1))
    answers = np.where(random.random((400, 9)) < np.arange(9) / 20, random.integers(6, size=(400, 9)), truth)
    virtual = np.where(np.arange(9) < 4, truth, answers)
    virtual[:, 4:] = np.where(random.random((400, 5)) < np.arange(4, 9) / 20, (truth + 3) % 6, virtual[:, 4:])
    panels, table = choose_panels(ratings_of(answers), np.eye(6)[virtual], np.array(settled), seed=0)
    return {name: [int(member[-1]) for member in members] for name, members in panels.items()}, table


def test_the_golden_panel_takes_the_best_and_the_diverse_one_avoids_clones():
    panels, table = panels_of([True] * 9)
    assert panels["full"] == list(range(9))
    assert panels["golden"] == panels["golden-consensus"] == [0, 1, 2, 3, 4]
    assert len(panels["diverse"]) == len(set(panels["random"])) == 5
    assert set(panels["diverse"]) & {0, 1, 2, 3} == {0}
    assert table[0].overall == (table[0].inter + 1) / 2


def test_a_rater_who_did_not_converge_sits_on_no_panel():
    panels, _ = panels_of([False] + [True] * 3 + [False] * 5)
    assert all(set(members) <= {1, 2, 3} and members for members in panels.values())
