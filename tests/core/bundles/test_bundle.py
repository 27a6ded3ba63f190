import json
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from tests.support.bundles import RATERS, random_bag, write_tiny_bundle

from gradepanel.bundles.bundle import load_bundle
from gradepanel.bundles.manifest import BUNDLE_FORMAT
from gradepanel.bundles.sealed_folder import version_of
from gradepanel.errors import BagError, BundleError
from gradepanel.files import sha256_of
from gradepanel.reasons import Reason
from gradepanel.triage.policy import Policy
from gradepanel.verdict import Verdict, ViewRequest


def tiny(folder, **options):
    write_tiny_bundle(folder, **options)
    return load_bundle(folder)


@pytest.fixture
def ldm(tmp_path):
    return tiny(tmp_path / "ldm")


@pytest.fixture
def panel(tmp_path):
    return tiny(tmp_path / "panel", method="panel")


def test_a_verdict_is_the_mean_of_64_latent_doctors_and_survives_json(ldm):
    verdict = ldm.verdict(random_bag(ldm.manifest.recipe))
    opinions = np.array([list(opinion.distribution.values()) for opinion in verdict.opinions])
    assert opinions.shape == (64, 6)
    assert list(verdict.distribution.values()) == pytest.approx(opinions.mean(axis=0))
    assert verdict.agreement == np.mean([opinion.grade == verdict.grade for opinion in verdict.opinions])
    assert verdict.boundary_probabilities["GG1"] == pytest.approx(1 - verdict.distribution["benign"])
    assert Verdict.model_validate_json(verdict.model_dump_json()) == verdict


def test_a_copy_of_a_bundle_gives_the_same_verdict(ldm, tmp_path):
    bag, copy = random_bag(ldm.manifest.recipe), shutil.copytree(ldm.folder, tmp_path / "elsewhere" / "ldm")
    assert load_bundle(copy).verdict(bag, ViewRequest(samples=7)) == ldm.verdict(bag, ViewRequest(samples=7))


def test_a_view_is_given_beside_the_verdict_and_cannot_clear_it(tmp_path):
    bundle = tiny(tmp_path / "strict", policy=Policy(unfamiliar_above=99, agreement_below=1))
    bag = random_bag(bundle.manifest.recipe)
    plain, viewed = bundle.verdict(bag), bundle.verdict(bag, ViewRequest(samples=1))
    assert plain.flagged
    assert viewed.model_copy(update={"view": None}) == plain
    assert viewed.view.opinions == plain.opinions[:1]


@pytest.mark.parametrize(("asked", "members"), [("Golden", RATERS[:2]), ("DOV, ada,dov", ("dov", "ada"))])
def test_a_view_takes_a_panel_or_its_members(panel, asked, members):
    verdict = panel.verdict(random_bag(panel.manifest.recipe), ViewRequest(panel=asked))
    by_name = {opinion.name: opinion for opinion in verdict.opinions}
    assert tuple(by_name) == RATERS
    assert verdict.view.opinions == tuple(by_name[name] for name in members)


def test_a_view_that_the_model_cannot_give_is_refused(ldm, panel):
    with pytest.raises(BundleError, match="no virtual raters"):
        ldm.check_view(ViewRequest(panel="golden"))
    with pytest.raises(BundleError, match="no latent doctors"):
        panel.check_view(ViewRequest(samples=8))
    with pytest.raises(BundleError, match="ada, ben"):
        panel.check_view(ViewRequest(panel="ada,zed"))


def test_a_quality_finding_flags_a_case_that_would_be_cleared(tmp_path):
    bundle = tiny(tmp_path / "lenient", policy=Policy(unfamiliar_above=99))
    bag, lost = random_bag(bundle.manifest.recipe), Reason(code="tiles_lost", message="Some tiles were lost.")
    assert not bundle.verdict(bag).flagged
    verdict = bundle.verdict(replace(bag, findings=(lost,)))
    assert (verdict.flagged, verdict.reasons) == (True, (lost,))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_features_that_are_not_numbers_get_no_grade(ldm):
    bag = random_bag(ldm.manifest.recipe)
    bag.features[3, 2] = np.nan
    verdict = ldm.verdict(bag)
    assert (verdict.outcome, verdict.grade, verdict.flagged) == ("not_gradable", None, True)


def test_a_bag_of_another_recipe_is_refused(ldm):
    with pytest.raises(BagError, match=r"0\.96 µm/px.* 0\.5 µm/px"):
        ldm.verdict(random_bag(ldm.manifest.recipe.model_copy(update={"mpp": 0.5})))


@pytest.mark.parametrize(
    "name", ["head.onnx", "arrays.npz", "map.npz", "encoder/encoder.onnx", "manifest.json"]
)
def test_a_damaged_file_is_named(ldm, name):
    (ldm.folder / name).write_bytes((ldm.folder / name).read_bytes()[:-9])
    with pytest.raises(BundleError, match=name):
        load_bundle(ldm.folder)


def edit_manifest(bundle, change, *, reseal):
    path = bundle.folder / "manifest.json"
    stored = json.loads(path.read_text())
    change(stored)
    path.write_text(json.dumps(stored | ({"version": version_of(stored)} if reseal else {})))


def test_an_edited_threshold_cannot_pass_under_the_old_version(ldm):
    edit_manifest(ldm, lambda stored: stored["policy"].update(entropy_from=9), reseal=False)
    with pytest.raises(BundleError, match="was edited"):
        load_bundle(ldm.folder)


@pytest.mark.parametrize(
    "change",
    [
        lambda stored: stored.update(format=BUNDLE_FORMAT + 1),
        lambda stored: stored["policy"].update(folds_from=0.1),
        lambda stored: stored["recipe"].update(tissue_finder=2),
        lambda stored: stored["task"].update(codes={"margin": {"system": "urn:x", "code": "1"}}),
    ],
    ids=["format", "check", "tissue finder", "coded item"],
)
def test_a_bundle_from_a_newer_release_asks_for_an_upgrade(ldm, change):
    edit_manifest(ldm, change, reseal=True)
    with pytest.raises(BundleError, match="Upgrade"):
        load_bundle(ldm.folder)


def test_a_head_that_does_not_give_its_stored_output_is_refused(ldm, tmp_path):
    head = shutil.copy(tiny(tmp_path / "other", seed=1).folder / "head.onnx", ldm.folder / "head.onnx")
    edit_manifest(ldm, lambda stored: stored["files"].update({"head.onnx": sha256_of(head)}), reseal=True)
    with pytest.raises(BundleError, match="other results here"):
        load_bundle(ldm.folder)


def test_a_head_that_this_runtime_cannot_load_asks_for_a_newer_one(ldm):
    graph = onnx.load(head := ldm.folder / "head.onnx")
    graph.ir_version = 99
    onnx.save(graph, head)
    edit_manifest(ldm, lambda stored: stored["files"].update({"head.onnx": sha256_of(head)}), reseal=True)
    with pytest.raises(BundleError, match=r"ONNX Runtime can't load .* Upgrade it"):
        load_bundle(ldm.folder)
