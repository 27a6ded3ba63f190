"""One slide under two names. All bags here are simulated."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import simulated_cohort

from gradepanel import GradepanelError, read_bag
from gradepanel.bags.storage import write_bag
from gradepanel.tasks.task_files import load_task
from gradepanel_training.cohorts.cohort import load_cohort
from gradepanel_training.cohorts.near_pairs import WINDOW
from gradepanel_training.cohorts.same_slides import Sketch, same_slides
from gradepanel_training.ratings.splits import assign_splits, patient_folds
from gradepanel_training.simulation.bags import draw_bag
from gradepanel_training.simulation.cases import at_real_size, draw_cases

RANDOM = np.random.default_rng(0)


def rounded(bag):
    return replace(bag, features=bag.features.astype(np.float16).astype(np.float32))


def reordered(bag):
    order = RANDOM.permutation(len(bag.features))
    return replace(bag, features=bag.features[order], coords=bag.coords[order])


def scanned_again(bag):
    """Another origin, scale and stain, a few tiles fewer, and as much noise as the tiles had."""
    kept = RANDOM.random(len(bag.features)) < 0.95
    features = (
        bag.features + RANDOM.normal(0, 1, bag.features.shape) + RANDOM.normal(0, 1, bag.features.shape[1])
    )
    return replace(bag, features=features[kept].astype(np.float32), coords=bag.coords[kept] * 2 + 5000)


@pytest.fixture(scope="module")
def cores():
    task = load_task("isup")
    return [draw_bag(task, at_real_size(case)) for case in draw_cases(task, 60, 0)]


@pytest.mark.parametrize("change", [lambda bag: bag, rounded, reordered, scanned_again])
def test_a_copy_of_a_whole_core_is_found_and_nothing_else(cores, change):
    bags = [*cores, *map(change, cores[:3])]
    assert same_slides(list(map(Sketch.of, bags))) == [(0, 60), (1, 61), (2, 62)]


def test_among_thousands_of_patches_only_the_copies_are_found():
    task, count = load_task("gleason"), 3 * WINDOW
    bags = [draw_bag(task, case) for case in draw_cases(task, count, 0)]
    copies = [rounded(bags[at]) for at in (5, 2000)]
    assert same_slides(list(map(Sketch.of, bags + copies))) == [(5, count), (2000, count + 1)]


def test_rounding_hides_no_copy_where_all_vectors_are_alike(cores):
    vectors = 1 + 0.002 * np.mgrid[:20, :10].reshape(2, 200).T @ RANDOM.normal(size=(2, 512))
    bags = [replace(cores[0], features=row[None], coords=np.zeros((1, 2))) for row in vectors]
    assert same_slides(list(map(Sketch.of, [*bags, rounded(bags[7])]))) == [(7, 200)]


def test_many_copies_do_not_hide_each_other(cores):
    pairs = same_slides(list(map(Sketch.of, cores + [cores[0]] * 30)))
    assert {bag for pair in pairs for bag in pair} == {0, *range(60, 90)}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return simulated_cohort(tmp_path_factory.mktemp("original"), cases=60)


def with_copy(original, folder, source, target):
    shutil.copytree(original.folder, folder)
    write_bag(
        rounded(reordered(read_bag(original.files[source][0]))), folder / original.files[target][0].name
    )
    return folder


def test_a_tested_copy_of_a_training_slide_trains_and_nobody_else_moves(original, tmp_path):
    alone, said = assign_splits(original.table, 0), []
    trained, tested = alone.train[0], alone.test[0]
    folder = with_copy(original, tmp_path / "bags", trained, tested)
    table = load_cohort(original.table, folder, report=said.append).table
    assert original.table.locate(trained) in said[0]
    assert original.table.locate(tested) in said[0]

    splits, patients = assign_splits(table, 0), original.table.patient_numbers
    moved = np.flatnonzero(patients == patients[tested])
    assert set(splits.train) == {*alone.train, *moved}
    assert set(splits.test) == set(alone.test) - set(moved)
    for seed in range(5):
        assert len(set(patient_folds(table, 5, seed)[[trained, tested]])) == 1


def test_a_copy_across_the_tables_own_splits_stops(original, tmp_path):
    alone = assign_splits(original.table, 0)
    splits = tuple("test" if case in alone.test else "train" for case in range(60))
    folder = with_copy(original, tmp_path / "bags", alone.train[0], alone.test[0])
    with pytest.raises(GradepanelError, match=r"same slide is in two splits.*\(row \d+\) in test"):
        load_cohort(replace(original.table, splits=splits), folder)
