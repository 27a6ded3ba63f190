import shutil
from dataclasses import replace

import numpy as np
import pytest
from tests.support.bundles import editing_bag
from tests.support.cohorts import QUICK, bag_of, simulated_cohort
from tests.support.encoders import write_tiny_encoder
from tests.support.slides import tissue_picture, write_slide

from gradepanel import GradepanelError, Grader, load_task, read_bag
from gradepanel.bundles.manifest import ENCODER
from gradepanel.cohorts.patients import CALIBRATED_ON, TUNED_ON
from gradepanel.scoring.divergence import kl_by_case
from gradepanel_training import Goal, calibrate, read_ratings, train
from gradepanel_training.bundles.result_sentences import result_sentences
from gradepanel_training.exposure import Exposure
from gradepanel_training.fitting.fitter import Fitter
from gradepanel_training.fitting.warm_start import warm_start
from gradepanel_training.ratings.splits import assign_splits
from gradepanel_training.scoring.opinions import mean_grade_distribution


def features_of(cohort):
    return cohort.files[0][0].parent


def trained(cohort, out, ratings=None, **options):
    options = {"method": "hod", "settings": QUICK, "report": lambda _: None} | options
    return train(ratings or cohort.table, features_of(cohort), out, **options)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    cohort = simulated_cohort(tmp_path_factory.mktemp("cohort"), cases=400)
    return replace(cohort, table=replace(cohort.table, raters=("<b>x</b>", *cohort.table.raters[1:])))


@pytest.fixture(scope="module")
def bundle(cohort, tmp_path_factory):
    return trained(cohort, tmp_path_factory.mktemp("models") / "first")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Other patients, on a scanner that moves every feature."""
    site = simulated_cohort(tmp_path_factory.mktemp("site"), cases=300, seed=1)
    for (path,) in site.files:
        with editing_bag(path) as file:
            file["features"][:] += np.resize([0.9, -0.9], 24)
    return site


def test_the_validation_figures_are_those_of_the_verdicts_that_are_served(cohort, bundle):
    *_, test = cohort.split(assign_splits(cohort.table, 0))
    verdicts = [bundle.verdict(bag_of(test, case)) for case in range(len(test))]
    distributions = np.array([list(verdict.distribution.values()) for verdict in verdicts])
    validation = bundle.manifest.validation
    assert validation["figures"]["kl"] == pytest.approx(kl_by_case(test.ratings.counts, distributions).mean())
    assert validation["flagged"]["count"] == sum(verdict.flagged for verdict in verdicts)
    assert 0.1 < validation["flagged"]["share"] < 0.55


def test_a_model_of_simulated_data_says_so_and_its_card_keeps_names_as_text(cohort, bundle):
    card = (bundle.folder / "model-card.html").read_text()
    assert bundle.verdict(bag_of(cohort, 0)).model.demonstration
    assert all(
        part in card for part in ("DEMONSTRATION", "Sensitivity by grade", "data:image/png", "Licence")
    )
    assert "too small for a promise" in card
    assert "&lt;b&gt;x" in card
    assert "<b>x" not in card


def test_a_bundle_names_no_patient_or_case(cohort, bundle):
    stored = b"".join(path.read_bytes() for path in bundle.folder.iterdir())
    assert b"sim0-" not in stored


def test_the_test_split_sets_no_threshold_but_a_model_that_fails_on_it_clears_nothing(cohort, tmp_path):
    splits = assign_splits(cohort.table, 0)
    names = np.full(len(cohort), "train", object)
    names[splits.calibration], names[splits.test] = "calibration", "test"
    table = replace(cohort.table, splits=tuple(names))
    answers = table.answers.copy()
    answers[splits.test] = np.roll(answers[splits.test], 7, axis=0)
    first = trained(cohort, tmp_path / "a", table).manifest
    failed = trained(cohort, tmp_path / "b", replace(table, answers=answers))
    second = failed.manifest
    assert (first.files, first.calibration) == (second.files, second.calibration)
    assert first.policy == second.policy.model_copy(update={"shortfall": None})
    assert second.validation["flagged"]["share"] == 1
    assert any("not shown to beat the class frequencies" in sentence for sentence in result_sentences(second))
    assert "unproven_model" in [reason.code for reason in failed.verdict(bag_of(cohort, 0)).reasons]

    others = simulated_cohort(tmp_path / "others", cases=300, seed=1)
    assert (
        calibrate(others.table, features_of(others), failed, tmp_path / "c").manifest.policy.shortfall is None
    )


@pytest.mark.parametrize(
    ("cases", "method", "cause"), [(45, "hod", "showing it takes 5"), (400, "prior", "another --method")]
)
def test_too_few_test_patients_and_the_baseline_itself_clear_nothing(cohort, tmp_path, cases, method, cause):
    table = cohort.table.subset(np.arange(cases))
    bundle = trained(cohort, tmp_path / "model", table, method=method, goal=Goal(review_share=0))
    assert cause in bundle.manifest.policy.shortfall
    said = " ".join(result_sentences(bundle.manifest))
    assert "Every test case was flagged" in said
    assert ("90% coverage take at least 9 calibration patients" in said) == (cases == 45)


@pytest.mark.parametrize(("cases", "warned"), [(45, True), (400, False)])
def test_a_cohort_too_small_to_clear_a_case_is_told_so_before_training(cohort, tmp_path, cases, warned):
    def stop(done, total):
        raise InterruptedError

    said, table = [], cohort.table.subset(np.arange(cases))
    with pytest.raises(InterruptedError):
        trained(cohort, tmp_path / "model", table, report=said.append, progress=stop)
    assert any("will flag every case" in line and "about 25 in all" in line for line in said) == warned


@pytest.mark.parametrize("test_split", [True, False])
def test_calibrating_where_the_model_is_no_use_clears_nothing(bundle, site, tmp_path, test_split):
    splits = None if test_split else ("calibration",) * len(site)
    table = replace(site.table, answers=np.roll(site.table.answers, 7, axis=0), splits=splits)
    local = calibrate(table, features_of(site), bundle, tmp_path / "local")
    assert "not shown to beat" in local.manifest.policy.shortfall


def test_a_cohort_that_cannot_set_the_flag_is_told_what_to_do_before_any_training(cohort, bundle, tmp_path):
    def fail(done, total):
        pytest.fail("It trained.")

    with pytest.raises(GradepanelError, match=r"train split has . patients.*Add patients"):
        trained(cohort, tmp_path / "few", cohort.table.subset(np.arange(18)), progress=fail)
    known = np.isin(np.arange(90), assign_splits(cohort.table, 0).train)
    table = replace(cohort.table.subset(np.arange(90)), splits=tuple(np.where(known, "train", "calibration")))
    with pytest.raises(GradepanelError, match=r"starting model has learnt.*20 new patients"):
        trained(cohort, tmp_path / "seen", table, start_from=bundle, progress=fail)


@pytest.mark.parametrize("beside", ["nothing", "another manifest", "a bundle"])
def test_a_folder_of_other_files_is_never_replaced(cohort, bundle, tmp_path, beside):
    if beside == "a bundle":
        shutil.copytree(bundle.folder, tmp_path, dirs_exist_ok=True)
    if beside == "another manifest":
        (tmp_path / "manifest.json").write_text("{}")
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(GradepanelError, match="not a bundle"):
        trained(cohort, tmp_path)
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_other_tools_bags_grade_slides_once_declared_and_tuned_patients_never_judge(tmp_path):
    cohort = simulated_cohort(tmp_path / "cohort", cases=500)
    for number, (path,) in enumerate(cohort.files):
        with editing_bag(path) as file:
            file.attrs.clear()
            if number % 2:  # As a batch of one.
                file.update({name: file.pop(name)[:][None] for name in ("features", "coords")})
    write_tiny_encoder(tmp_path / "narrow", features=8)
    with pytest.raises(GradepanelError, match="24 features"):
        trained(cohort, tmp_path / "wrong", encoder=str(tmp_path / "narrow"))

    write_tiny_encoder(tmp_path / "tuned", features=24)
    learn, calibration, test = cohort.split(assign_splits(cohort.table, 0))
    spoilt = calibration.ratings.subset([0])
    (Exposure.of(learn.ratings) | Exposure.of(spoilt) | Exposure.of(test.ratings)).write(
        tmp_path / "tuned" / TUNED_ON
    )
    said = []
    bundle = trained(cohort, tmp_path / "declared", encoder=str(tmp_path / "tuned"), report=said.append)

    assert any(sentence.startswith("Left out") for sentence in said)
    assert not bundle.manifest.validation
    assert not Exposure.read(bundle.folder / CALIBRATED_ON).covers(spoilt).any()
    assert (bundle.folder / ENCODER / TUNED_ON).exists()
    write_slide(tmp_path / "slide.tiff", tissue_picture(1000, 1000, 0))
    assert Grader("cpu").grade(tmp_path / "slide.tiff", bundle).outcome == "graded"
    assert bundle.verdict(read_bag(cohort.files[0][0])).outcome == "graded"


def test_a_tuned_encoders_bags_are_refused_without_its_list_of_patients(cohort, tmp_path):
    tuned = cohort.recipe.model_copy(
        update={"encoder": cohort.recipe.encoder.model_copy(update={"tuned": True})}
    )
    assert Exposure.of_encoder(tmp_path, cohort.recipe) == Exposure()
    with pytest.raises(GradepanelError, match="along with the bags"):
        Exposure.of_encoder(tmp_path, tuned)


def test_a_bundle_without_an_encoder_says_how_to_grade_slides(bundle, tmp_path):
    with pytest.raises(GradepanelError, match="--encoder"):
        Grader("cpu").grade(tmp_path / "slide.tiff", bundle)


@pytest.mark.parametrize("method", ["ldm", "panel"])
def test_starting_from_a_bundle_helps_a_small_cohort(bundle, tmp_path, method):
    others = simulated_cohort(tmp_path, cases=130, seed=2)
    few, fresh = others.subset(np.arange(30)), others.subset(np.arange(30, 130))

    def kl(start):
        model = Fitter(few, changes=QUICK, start=start).fit(method)
        return kl_by_case(fresh.ratings.counts, mean_grade_distribution(model.opinions(fresh), 6)).mean()

    assert kl(warm_start(bundle, few)) < 0.7 * kl(None)


def test_calibrating_makes_a_site_familiar_as_a_new_version_with_the_same_weights(bundle, site, tmp_path):
    local = calibrate(site.table, features_of(site), bundle, tmp_path / "local", goal=Goal(review_share=0.5))

    def unfamiliar(model):
        verdicts = [model.verdict(bag_of(site, case)) for case in range(len(site))]
        return np.mean([any(reason.code == "unfamiliar" for reason in each.reasons) for each in verdicts])

    assert unfamiliar(bundle) > 0.9
    assert unfamiliar(local) < 0.06
    assert local.manifest.version != bundle.manifest.version
    assert local.manifest.files["head.onnx"] == bundle.manifest.files["head.onnx"]
    assert local.manifest.policy.review_share == 0.5
    assert local.manifest.calibration != bundle.manifest.calibration


def test_a_table_of_calibration_cases_alone_is_enough_to_calibrate(bundle, site, tmp_path):
    table = replace(site.table, splits=("calibration",) * len(site))
    local = calibrate(table, features_of(site), bundle, tmp_path / "local", goal=Goal(max_error=0.4))
    assert local.manifest.policy.shortfall is None
    assert "has not been measured" in result_sentences(local.manifest)[-1]


def test_calibrating_changes_only_what_was_asked_for(bundle, site, tmp_path):
    first = Goal(max_error=0.4, errors="boundary", coverage=0.95)
    local = calibrate(site.table, features_of(site), bundle, tmp_path / "local", goal=first)
    assert Goal().with_defaults_from(local.manifest) == first, "a promise does not lapse unasked"
    again = calibrate(site.table, str(features_of(site)), local, f"{tmp_path}/again", goal=Goal(errors="any"))
    policy, calibration = again.manifest.policy, again.manifest.calibration
    assert (policy.promise.max_error, policy.errors, calibration.set_coverage) == (0.4, "any", 0.95)


def test_calibrating_refuses_patients_that_the_model_was_trained_on(cohort, bundle, site, tmp_path):
    known = cohort.table.patients[assign_splits(cohort.table, 0).train[0]]
    table = replace(site.table, patients=(known.upper(), *site.table.patients[1:]))
    with pytest.raises(GradepanelError, match=r"trained on the patients of 1 .*sim1-00001' \(row 2\)"):
        calibrate(table, features_of(site), bundle, tmp_path / "local")


def test_a_site_with_too_few_patients_to_know_its_slides_is_refused(bundle, site, tmp_path):
    with pytest.raises(GradepanelError, match="about 80 patients"):
        calibrate(site.table.subset(np.arange(90)), features_of(site), bundle, tmp_path / "local")


def test_a_seen_case_is_known_by_its_slides_name_with_or_without_an_extension(cohort):
    seen = cohort.table.subset([0])
    renamed = replace(seen, cases=("other",), patients=("other",))
    assert not Exposure.of(seen).covers(renamed).any()
    assert Exposure.of(seen).covers(replace(renamed, cases=(f"{seen.cases[0]}.SVS",))).all()
    assert Exposure.of(seen).covers(replace(renamed, slides=((seen.cases[0],),))).all()


@pytest.mark.parametrize("method", ["ldm", "cldm", "panel"])
def test_real_skin_ratings_are_learnt(real_data, tmp_path, method):
    skin = real_data / "skin"
    ratings = read_ratings(skin / "ratings.csv", load_task(skin / "task.toml"))
    manifest = train(ratings, skin / "features", tmp_path / method, method=method).manifest
    assert not manifest.demonstration
    assert manifest.validation["figures"]["kl"] < 0.26
