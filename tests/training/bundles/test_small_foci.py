"""No amount of other tissue gets a cancer cleared as benign. On simulated bags of real size."""

import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.bundles import editing_bag
from tests.support.cohorts import simulated_cohort
from tests.support.kept_site import KEPT

from gradepanel import load_bundle, load_task, pool_bags, read_bag
from gradepanel.bundles.manifest import BUNDLE_FORMAT
from gradepanel.recipe import ForeignRecipe
from gradepanel.tasks.task import Task
from gradepanel_training import calibrate, embed, read_ratings, simulate, train
from gradepanel_training.bundles.result_sentences import result_sentences
from gradepanel_training.fitting.methods import METHODS
from gradepanel_training.simulation.bags import draw_bag
from gradepanel_training.simulation.cases import Core, at_real_size, draw_cases

ISUP = load_task("isup")
FRESH = draw_cases(ISUP, 300, seed=7)
BENIGN = [case for case in FRESH if not case.extent]
CANCERS = [case for case in FRESH if case.severity > 1.3]
LOW, HIGH = ([case for case in FRESH if low < case.severity < high] for low, high in ((1.3, 1.6), (5, 7)))
QUICK = {"epochs": 30, "fold_models": 2}
EVERY_METHOD = [*((name, False) for name in METHODS), ("ldm", True)]


def core_of(case, lesion_mm=0.0, length_mm=12):
    return draw_bag(ISUP, replace(case, cores=(Core(length_mm, lesion_mm),)))


def codes_of(verdict):
    return [reason.code for reason in verdict.reasons]


def cleared_as_benign(verdict):
    return verdict.grade == "benign" and not verdict.flagged


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Gives the bundle of a method. They learn from bags a tenth the size of one core."""
    cohort = simulated_cohort(folder := tmp_path_factory.mktemp("foci"), cases=400, tiles=24, features=64)

    @cache
    def trained(method, paper=False):
        options = {"method": method, "paper": paper, "settings": QUICK, "report": lambda _: None}
        return train(cohort.table, folder / "features", folder / f"{method}-{paper}", **options)

    return trained


@pytest.mark.parametrize(("method", "paper"), EVERY_METHOD)
@settings(max_examples=25)
@given(
    cancer=st.sampled_from(CANCERS),
    lesion_mm=st.sampled_from([0.5, 1, 2, 12]),
    others=st.lists(st.sampled_from(BENIGN), min_size=1, max_size=11),
    seed=st.integers(0, 99),
)
def test_adding_benign_tiles_never_clears_a_cancer_as_benign(
    model, method, paper, cancer, lesion_mm, others, seed
):
    bundle, alone = model(method, paper), core_of(cancer, lesion_mm, max(lesion_mm, 2))
    pooled = pool_bags([alone, *map(core_of, others)])
    order = np.random.default_rng(seed).permutation(len(pooled.features))
    jumbled = replace(alone, features=pooled.features[order], coords=0 * pooled.coords)
    assert [cleared_as_benign(bundle.verdict(bag)) for bag in (alone, pooled, jumbled)] == [False] * 3


@pytest.mark.parametrize(("method", "paper"), [each for each in EVERY_METHOD if each[0] != "prior"])
def test_benign_cores_are_cleared_and_benign_slides_raise_no_focus(model, method, paper):
    bundle = model(method, paper)
    assert np.mean([cleared_as_benign(bundle.verdict(core_of(case))) for case in BENIGN]) > 0.5
    slides = [draw_bag(ISUP, at_real_size(case)) for case in FRESH if case.severity < 1]
    assert np.mean(["suspicious_focus" in codes_of(bundle.verdict(slide)) for slide in slides]) < 0.2


@pytest.mark.parametrize("paper", [False, True])
def test_a_focus_among_twelve_cores_is_named_and_stays_in_the_distribution_but_for_the_papers_pooling(
    model, paper
):
    bundle, cores = model("ldm", paper), [core_of(case) for case in BENIGN[:11]]
    cores.insert(7, focus := core_of(HIGH[0], 1))
    verdict = bundle.verdict(pool_bags(cores))
    (place,) = [reason.place for reason in verdict.reasons if reason.code == "suspicious_focus"]
    centre_mm = (place.x + place.width / 2) * focus.slide.mpp / 1000
    assert (place.slide, centre_mm) == (7, pytest.approx(6, abs=0.6))
    if paper:
        assert bundle.predict(pool_bags(cores)).opinions.attention.min() > 0
    else:
        alone = bundle.verdict(core_of(HIGH[0], 1, length_mm=1)).boundary_probabilities["GG3"]
        assert verdict.boundary_probabilities["GG3"] > 0.8 * alone > 0.6


def test_a_low_grade_mass_does_not_hide_a_high_grade_focus(model):
    bundle, mass = model("hod"), [core_of(case, 12) for case in LOW[:3]]
    assert bundle.verdict(pool_bags(mass)).grade == "GG1"
    for case in HIGH[:5]:
        verdict = bundle.verdict(pool_bags([*mass, core_of(case, 0.5)]))
        assert verdict.boundary_probabilities["GG3"] > 0.5
        assert [reason.place.slide for reason in verdict.reasons if reason.code == "suspicious_focus"] == [3]


@pytest.mark.parametrize(
    ("classes", "healthy", "clears_benign"),
    [
        (("cancer", "benign"), None, False),
        (("benign", "cancer"), None, True),
        (("benign", "cancer"), "benign", True),
    ],
)
def test_a_task_with_no_order_clears_no_focus_whichever_class_comes_first(
    model, classes, healthy, clears_benign
):
    folder, aliases = model("hod").folder.parent, {"cancer": ISUP.classes[1:]}
    task = Task(name="two", classes=classes, healthy=healthy, aliases=aliases, mpp=ISUP.mpp)
    ratings = read_ratings(folder / "ratings.csv", task)
    bundle = train(ratings, folder / "features", folder / "two", method="hod", settings=QUICK)

    benign = [core_of(case) for case in BENIGN[:20]]
    foci = [pool_bags([*benign[:3], core_of(case, mm)]) for case in CANCERS[:10] for mm in (0.5, 6)]
    assert not any(cleared_as_benign(bundle.verdict(bag)) for bag in foci)
    assert any(cleared_as_benign(bundle.verdict(bag)) for bag in benign) == clears_benign
    assert bundle.verdict(core_of(HIGH[0], 12)).grade == "cancer"
    assert ("names no healthy class" in " ".join(result_sentences(bundle.manifest))) == (healthy is None)


def test_a_small_region_unlike_any_in_training_flags_a_slide_that_is_familiar_as_a_whole(model):
    bundle, bag = model("hod"), core_of(BENIGN[0])
    assert "unfamiliar" not in codes_of(bundle.verdict(bag))
    bag.features[100:104] += np.random.default_rng(0).normal(0, 1.2, 64).astype("f4")
    (reason,) = [reason for reason in bundle.verdict(bag).reasons if reason.code == "unfamiliar"]
    assert [reason.place.x, reason.place.y] in bag.coords[100:104].tolist()


@pytest.mark.parametrize(
    ("tool", "positions", "where"),
    [("CLAM", 1, "at x = 1"), ("CLAM", 0, "in tile 1"), ("STAMP", 1, "µm")],
)
def test_another_tools_bag_is_guarded_and_told_where_as_far_as_it_says(model, tool, positions, where):
    bundle, bag, recipe = model("hod"), core_of(HIGH[0], 1), ForeignRecipe(tool=tool, features=64)
    bundle = replace(bundle, manifest=bundle.manifest.model_copy(update={"foreign_recipe": recipe}))
    facts = type(bag.slide)(tiles=len(bag.features))
    verdict = bundle.verdict(replace(bag, recipe=recipe, slide=facts, coords=positions * bag.coords))
    (reason,) = [reason for reason in verdict.reasons if reason.code == "suspicious_focus"]
    assert where in reason.message
    assert (reason.place is not None) == bool(positions)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Slides of other patients than the kept bundles know, and their bags."""
    folder, kept = tmp_path_factory.mktemp("site"), load_bundle(KEPT[0] / "models/ldm")
    cases = draw_cases(ISUP, 24, seed=5)
    simulate(folder / "cohort", ISUP, cases=len(cases), seed=5, raters=6)
    embed(folder / "cohort/slides", ISUP, kept.encoder_folder, folder / "features", report=lambda _: None)
    return folder, [(case, read_bag(folder / "features" / f"{case.name}.h5")) for case in cases]


@pytest.mark.parametrize("method", ["ldm", "cldm", "panel"])
def test_a_bundle_of_format_1_clears_nothing_as_benign_and_names_a_focus(site, method):
    bundle, bags = load_bundle(KEPT[0] / "models" / method), site[1]
    benign = [bag for case, bag in bags if not case.extent]
    for bag in benign:
        verdict = bundle.verdict(bag)
        assert (verdict.grade, "no_disease_bound" in codes_of(verdict)) == ("benign", True)
    assert "gradepanel calibrate" in str(verdict.reasons)
    _, worst = max(bags, key=lambda pair: pair[0].severity * pair[0].extent)
    verdict = bundle.verdict(pool_bags([*(benign * 9)[:9], worst]))
    assert [reason.place.slide for reason in verdict.reasons if reason.code == "suspicious_focus"] == [9]
    assert bundle.manifest.served_task.always_flagged == ("benign",), "or a cleared case would tell its grade"


def test_calibrating_a_bundle_of_format_1_lets_it_clear_benign_slides_and_still_no_focus(site, tmp_path):
    (folder, bags), kept = site, load_bundle(KEPT[0] / "models/ldm")
    header, *rows = (folder / "cohort/ratings.csv").read_text().splitlines()
    # Each slide stands for five patients, with a little noise, since drawing that many would take a minute.
    random, lines = np.random.default_rng(0), [header]
    for copy, row in ((copy, row) for copy in range(5) for row in rows):
        name, _, rest = row.split(",", 2)
        with editing_bag(shutil.copy(folder / f"features/{name}.h5", tmp_path / f"{name}-{copy}.h5")) as file:
            file["features"][:] *= random.normal(1, 0.003, file["features"].shape)
        lines.append(f"{name}-{copy},{name}-{copy},{rest}")
    (tmp_path / "ratings.csv").write_text("\n".join(lines))
    bundle = calibrate(read_ratings(tmp_path / "ratings.csv", ISUP), tmp_path, kept, tmp_path / "new")

    assert bundle.manifest.format == BUNDLE_FORMAT
    assert bundle.manifest.files["head.onnx"] == kept.manifest.files["head.onnx"]
    benign = [bag for case, bag in bags if not case.extent]
    assert any(cleared_as_benign(bundle.verdict(bag)) for bag in benign)
    for cancer in (bag for case, bag in bags if case.severity > 1.3):
        assert not cleared_as_benign(bundle.verdict(pool_bags([*(benign * 9)[:9], cancer])))
