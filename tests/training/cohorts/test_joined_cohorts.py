import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import simulated_cohort

from gradepanel import GradepanelError, read_bag
from gradepanel.bags.storage import write_bag
from gradepanel.cohorts.patients import pseudonym
from gradepanel_training.cohorts.cohort import load_cohort
from gradepanel_training.ratings.splits import assign_splits


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return simulated_cohort(tmp_path_factory.mktemp("original"), cases=40)


def export_of(folder, original, patients, copied=(), rater="reader-1", **changes):
    """An audit case for each patient. The first have the `copied` cases' slides, embedded elsewhere."""
    (folder / "features").mkdir(parents=True)
    random, rows = np.random.default_rng(0), []
    for number, patient in enumerate(patients):
        bag = read_bag(original.files[copied[number] if number < len(copied) else 0][0])
        noise = random.normal(0, 1, bag.features.shape)
        bag = replace(bag, features=bag.features + 1e-3 * noise if number < len(copied) else noise, **changes)
        write_bag(bag, folder / "features" / f"new-{number}.h5")
        rows.append((f"new-{number}", pseudonym(patient), "yes", rater, "GG2"))
    with (folder / "ratings.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("case", "patient", "audit_sample", "rater", "grade"), *rows])
    return folder


def joined(original, *folders, table=None, report=lambda _: None):
    return load_cohort(table or original.table, original.folder, join=folders, report=report)


def test_the_original_keeps_its_splits_and_a_returning_patient_stays_on_their_side(original, tmp_path):
    alone = assign_splits(original.table, 0)
    trained, tested = alone.train[0], alone.test[0]
    names = ["under a new name", original.table.patients[tested].upper(), *"abcdefgh"]
    said = []
    cohort = joined(original, export_of(tmp_path, original, names, copied=[trained]), report=said.append)
    splits = assign_splits(cohort.table, 0)
    for name in ("train", "calibration", "test"):
        assert [case for case in getattr(splits, name) if case < 40] == getattr(alone, name).tolist()
    assert 40 in splits.train
    assert 41 in splits.test
    assert len(set(cohort.table.patients)) == len(set(original.table.patients)) + 8
    assert "2 patients and 1 slide" in said[-1]
    assert np.array_equal(cohort.tiles(45), read_bag(tmp_path / "features" / "new-5.h5").features)


def test_an_originals_split_column_is_obeyed_and_the_export_is_drawn(original, tmp_path):
    table = replace(original.table, splits=("train",) * 40)
    export = export_of(tmp_path, original, [table.patients[0], *"abcdefghij"])
    splits = assign_splits(joined(original, export, table=table).table, 0)
    assert set(range(41)) <= set(splits.train)
    assert (len(splits.train), len(splits.calibration), len(splits.test)) == (47, 2, 2)


def test_raters_are_matched_by_name_and_the_originals_ratings_are_unchanged(original, tmp_path):
    known = original.table.raters[2]
    same = joined(original, export_of(tmp_path / "same", original, "abc", rater=known.upper())).table
    new = joined(original, export_of(tmp_path / "new", original, "abc")).table
    assert (same.raters, new.raters) == (original.table.raters, (*original.table.raters, "reader-1"))
    assert np.flatnonzero(same.answers[-1] >= 0).tolist() == [2]
    assert np.array_equal(new.counts[:40], original.table.counts)
    assert new.reference.tolist() == [*original.table.reference, 2, 2, 2]
    assert new.column("cohort") == ("first",) * 40 + (str(tmp_path / "new"),) * 3


def test_what_cant_be_joined_is_refused_with_its_cause(original, tmp_path):
    export = export_of(tmp_path / "export", original, "abc")
    other = export_of(
        tmp_path / "other", original, "abc", recipe=original.recipe.model_copy(update={"mpp": 2})
    )
    for folders, cause in (
        ([export / "features"], r"holds ratings\.csv and features/"),
        ([export, shutil.copytree(export, tmp_path / "newer")], "repeats 3 cases.*only the newest"),
        ([other], "different ways"),
    ):
        with pytest.raises(GradepanelError, match=cause):
            joined(original, *folders)
