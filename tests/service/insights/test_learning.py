"""From a desk's records, of simulated bags and readers, through the export to a new model."""

import csv
import json
from hashlib import sha256

import numpy as np
import pytest
from tests.support.bundles import random_bag, write_tiny_bundle
from tests.support.service import Site, invoke

from gradepanel import GradepanelError, Grader, load_bundle, load_task
from gradepanel.bags.storage import write_bag
from gradepanel.cohorts.patients import CALIBRATED_ON, TRAINED_ON, fingerprint
from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.auth.keys.service import find_or_create_account
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.tables.cases import Case, Slide
from gradepanel_service.infra.tables.reviews import Read, Review
from gradepanel_service.insights.patients import Identity
from gradepanel_training import read_ratings
from gradepanel_training.exposure import Exposure

READERS = ("reader-1", "reader-2", "reader-3")
QUICK = ("--method", "prior", "--set", "fold_models=2")


class Desk:
    """Writes what submissions and blind reads leave behind, since a few hundred would take a minute."""

    def __init__(self, site, task="isup"):
        self.site, self.task, self.count = site, task, 0
        self.recipe = write_tiny_bundle(site.models / "live", task=task).recipe

    def case(self, *answers, readers=READERS, blind=None, audit=False, key=None, recipe=None, **standing):
        """Its id, and its bag's file."""
        self.count += 1
        recipe, task = recipe or self.recipe, load_task(self.task)
        with self.site.database.writing() as session:
            slide = Slide(
                sha256=sha256(bytes(self.count)).hexdigest(), extension="", size_bytes=1, graded=True
            )
            case = Case(
                account=find_or_create_account(session, "lab", "lis"), patient_key=key, slides=[slide]
            )
            standing = {"state": "ready", "task_name": task.name} | standing
            session.add(review := Review(case=case, audit_sample=audit, urgent=False, position=0, **standing))
            session.flush()
            for reader, answer in zip(readers, answers, strict=False):
                given = {"grade" if answer[0] != "?" else "outside": answer.lstrip("?")}
                account = find_or_create_account(session, reader, "pathologist")
                review.reads.append(
                    Read(
                        account=account,
                        task_name=task.name,
                        slide_ids=[slide.id],
                        comment="",
                        blind=reader in (blind or readers),
                        **given,
                    )
                )
        path = FileStore(self.site.home).locate(slide).bag_path(recipe)
        write_bag(random_bag(recipe, tiles=3, seed=self.count), path)
        return case.id, path

    def export(self, out, *options):
        """The table as training reads it, and what was left out."""
        self.said = self.site.invoke("export-cohort", "--task", self.task, "--out", out, *options)
        left_out = json.loads((out / "summary.json").read_text())["left_out"]
        counts = {reason: (each["reads"], each["cases"]) for reason, each in left_out.items()}
        return read_ratings(out / "ratings.csv", load_task(out / "task.toml")), counts


@pytest.fixture
def bare(tmp_path):
    with Site(tmp_path) as site:
        yield site


def test_outside_answers_are_counted_and_never_make_a_case_look_agreed(bare, tmp_path):
    desk = Desk(bare)
    kept, _ = desk.case("GG1", "GG1", "?cannot_assess")
    desk.case("GG1", "?other_diagnosis")
    desk.case("GG9")
    ratings, left_out = desk.export(tmp_path / "out")
    assert (ratings.cases, ratings.counts.sum()) == ((kept,), 2)
    assert left_out == {"unknown_grade": (1, 1), "outside": (2, 0), "mostly_outside": (1, 1)}
    assert "Left out (reads: 2, whole cases: 0): the answer is outside the task's classes." in desk.said
    assert (tmp_path / "out" / "left_out.csv").read_text().count('"outside"') == 2


def test_an_audit_case_that_readers_put_outside_the_classes_stays_as_one_that_no_grade_fits(bare, tmp_path):
    desk = Desk(bare)
    for answers in (
        ("GG1", "GG1", "?indefinite"),
        ("GG1", "GG1", "GG2", "?indefinite", "?indefinite"),
        ("GG1", "?indefinite", "?indefinite"),
        ("?other_diagnosis",) * 3,
    ):
        desk.case(*answers, audit=True, readers=(*READERS, "reader-4", "reader-5"))
    desk.case("?cannot_assess", audit=True)[1].unlink()
    ratings, left_out = desk.export(tmp_path / "out")
    assert ratings.reference.tolist() == [1, -1, -1, -1]
    assert ratings.counts.sum(axis=1).tolist() == [2, 3, 0, 0]
    assert ratings.may_judge.all()
    assert len(list((tmp_path / "out/features").glob("*.h5"))) == 4
    assert left_out == {"outside": (9, 0), "mostly_outside": (1, 0), "no_bag": (0, 1)}
    assert "Audit cases left out: 1." in desk.said


def test_an_audit_case_only_trains_until_its_quorum_has_read_it_mostly_blind(bare, tmp_path):
    desk = Desk(bare)
    for standing in ({"state": "reading"}, {"state": "waiting"}, {"task_name": "barrett"}):
        desk.case("benign", audit=True, **standing)
    desk.case("GG1", "GG4", "GG4", audit=True, blind=READERS[:1])
    desk.case("benign", "GG1", "GG2", audit=True, blind=READERS[:2], state="meeting")
    assert desk.export(tmp_path / "out")[0].may_judge.tolist() == [False] * 4 + [True]
    assert "Audit cases short of blind reads, which only train: 4." in desk.said


@pytest.mark.parametrize(("task", "votes"), [("barrett", [1, 0, 0, 2]), ("barrett-ind", [1, 1, 0, 0])])
def test_a_task_that_has_a_word_for_an_outside_answer_keeps_it(bare, tmp_path, task, votes):
    desk = Desk(bare, task)
    desk.case("NDBE", "?indefinite", "?cannot_assess")
    assert desk.export(tmp_path / "out")[0].counts.tolist() == [votes]


def test_a_cohort_has_one_recipe_and_cases_without_a_sound_bag_of_it_are_counted(bare, tmp_path):
    desk = Desk(bare)
    (tmp_path / "finer.toml").write_text('extends = "isup"\nmpp = 0.5')
    finer = write_tiny_bundle(bare.models / "finer", task=tmp_path / "finer.toml").recipe
    (usual, _), (_, missing), (_, damaged) = (desk.case("GG1") for _ in range(3))
    missing.unlink()
    damaged.write_bytes(damaged.read_bytes()[:999])
    other, _ = desk.case("GG2", "GG2", recipe=finer)

    ratings, left_out = desk.export(tmp_path / "commonest")
    assert ratings.cases == (usual,)
    assert left_out == {"other_recipe": (2, 1), "no_bag": (1, 1), "damaged_bag": (1, 1)}
    ratings, left_out = desk.export(tmp_path / "named", "--model", "finer")
    assert (ratings.cases, ratings.task.mpp) == ((other,), 0.5)
    assert left_out == {"other_recipe": (2, 2), "no_bag": (1, 1)}


def test_two_accounts_are_one_rater_only_when_that_is_asked_for(bare, tmp_path):
    desk = Desk(bare)
    desk.case("GG1", "GG4", "GG2", readers=("reader 1", "Reader-1", "@läsare"))
    with pytest.raises(GradepanelError, match="would both be the rater"):
        desk.export(tmp_path / "out")
    assert not (tmp_path / "out").exists()
    ratings, left_out = desk.export(tmp_path / "out", "--rater", "reader 1=R", "--rater", "Reader-1=R")
    assert (ratings.raters, ratings.answers.tolist()) == (("'@läsare", "R"), [[2, 1]])
    assert left_out == {"same_rater": (1, 0)}


def test_a_folder_that_holds_anything_is_left_alone(bare, tmp_path):
    Desk(bare).case("GG1")
    with pytest.raises(GradepanelError, match="not an empty folder"):
        bare.invoke("export-cohort", "--task", "isup", "--out", bare.models)
    assert [path.name for path in bare.models.iterdir()] == ["live"]


def test_an_export_trains_calibrates_and_evaluates_as_it_is_and_only_its_audit_sample_judges(
    bare, tmp_path, slide
):
    desk, grades = Desk(bare), load_task("isup").classes
    original, export = tmp_path / "original", tmp_path / "export"

    def run(command, cohort, out, *options):
        table = (cohort / "ratings.csv", "--features", cohort / "features")
        return bare.invoke(command, *table, "--out", tmp_path / out, *options)

    def saw(model, name):
        return Exposure.read(tmp_path / model / name).covers(ratings)

    (original / "features").mkdir(parents=True)
    rows = [(f"old-{number}", f"P{number}", grades[number % 6]) for number in range(20)]
    for number, (case, _, _) in enumerate(rows):
        write_bag(random_bag(desk.recipe, tiles=3, seed=1000 + number), original / "features" / f"{case}.h5")
    with (original / "ratings.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("case", "patient", "reader-1"), *rows])
    for number in range(20):
        desk.case(grades[number % 6], key=f"P{number}")
    desk.export(tmp_path / "early")
    with pytest.raises(GradepanelError, match=r"Only the audit sample calibrates.* 0 cases"):
        run("train", tmp_path / "early", "refused", "--task", "isup")
    for number in range(15, 205):
        desk.case(grades[number % 6], grades[number % 5], audit=True, key=f"P{number}")
    ratings, _ = desk.export(export)
    audited = np.isin(ratings.patients, ratings.subset(ratings.may_judge).patients)

    run("train", original, "joined", "--join", export, "--task", "isup", *QUICK)
    assert not (saw("joined", TRAINED_ON) & saw("joined", CALIBRATED_ON)).any()
    assert saw("joined", TRAINED_ON)[~audited].any()
    calibrated = set(Exposure.read(tmp_path / "joined" / CALIBRATED_ON).cases)
    assert calibrated & set(Exposure.of(ratings).cases)
    assert not calibrated & set(Exposure.of(ratings.subset(~ratings.may_judge)).cases)
    assert Grader("cpu").grade(slide, load_bundle(tmp_path / "joined")).outcome == "graded"

    for number in range(205, 225):
        desk.case(grades[number % 6], audit=True)
    ratings, _ = desk.export(newer := tmp_path / "newer")
    run("calibrate", original, "local", "--join", newer, "--model", tmp_path / "joined")
    calibrated = set(Exposure.read(tmp_path / "local" / CALIBRATED_ON).cases)
    assert calibrated & set(Exposure.of(ratings).cases)
    assert not calibrated & set(Exposure.of(ratings.subset(~ratings.may_judge)).cases)
    assert not (saw("local", TRAINED_ON) & saw("local", CALIBRATED_ON)).any()

    run("evaluate", newer, "report", "--model", tmp_path / "local")
    with (tmp_path / "report" / "predictions.csv").open(encoding="utf-8") as file:
        scored = {row["case"] for row in csv.DictReader(file)}
    unseen = ratings.may_judge & ~saw("local", TRAINED_ON) & ~saw("local", CALIBRATED_ON)
    assert scored == set(ratings.subset(unseen).cases)
    assert "20 cases outside the audit sample" in (tmp_path / "report" / "report.html").read_text()


def test_a_patients_name_in_an_export_needs_the_sites_secret_which_a_backup_keeps(bare, tmp_path):
    (desk := Desk(bare)).case("GG1", key="100234")
    (name,) = desk.export(tmp_path / "out")[0].patients
    assert fingerprint(name) not in {fingerprint(str(number)) for number in range(100_000, 101_000)}
    assert invoke(bare.environment, "pseudonyms", given="100234 \n\n").stdout == f"{name}\n\n"

    invoke(bare.environment, "backup", tmp_path / "backup")
    restored = {"GRADEPANEL_HOME": str(tmp_path / "h"), "GRADEPANEL_MODELS": str(tmp_path / "m")}
    invoke(restored, "restore", tmp_path / "backup")
    with Site(tmp_path / "other") as other:
        names = [
            invoke(each, "pseudonyms", given="100234").stdout.strip()
            for each in (restored, other.environment)
        ]
    assert names[0] == name != names[1]


def test_a_patient_known_by_a_hash_with_no_key_is_recognised_or_never_tests(bare, tmp_path):
    desk, keys = (
        Desk(bare),
        ("new", "trained-on-here", "trained-on-elsewhere", "exported", "exported-and-lost"),
    )
    earlier = {key: desk.case("GG1", key=key) for key in ("trained-on-here", "exported", "exported-and-lost")}
    earlier["exported-and-lost"][1].unlink()
    with bare.database.writing() as session:
        write_audit(
            session, "command line", "cohort.exported", "old", cases=[id for id, _ in earlier.values()]
        )
    patients = tuple(map(fingerprint, keys[1:3]))
    seen = Exposure(cases=(fingerprint(earlier["trained-on-here"][0]),), patients=patients)
    seen.write(bare.models / "live" / TRAINED_ON)
    cases = [desk.case("GG1", "GG1", "GG1", audit=True, key=key)[0] for key in keys]

    ratings, _ = desk.export(tmp_path / "out")
    rows = [ratings.cases.index(case) for case in cases]
    assert ratings.may_judge[rows].tolist() == [True, True, False, True, False]
    assert seen.covers(ratings)[rows].tolist() == [False, True, False, False, False]
    assert "whom a model may have seen, which only train: 2" in desk.said


def test_the_work_of_an_export_does_not_grow_with_the_square_of_a_patients_cases(bare, tmp_path, monkeypatch):
    desk, looks = Desk(bare), []
    for _ in range(40):
        desk.case("GG1", key="unknown")
    Exposure(cases=(), patients=()).write(bare.models / "live" / TRAINED_ON)
    for index, name in enumerate(("case_id", "patient_key")):
        monkeypatch.setattr(Identity, name, property(lambda case, at=index: looks.append(1) or case[at]))
    desk.export(tmp_path / "out")
    assert 40 < len(looks) < 40 * 20


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b'\xef\xbb\xbf"p001"\r\n', None),
        ("P001\r\n".encode("utf-16"), "not UTF-8"),
        (b"M\xfcller\r\n", "not UTF-8"),
        (b"P001;GG2\n", "several columns"),
    ],
)
def test_a_list_of_keys_is_read_as_saved_or_refused(bare, saved, cause):
    clean, result = (invoke(bare.environment, "pseudonyms", given=each) for each in ("P001", saved))
    assert cause in result.stderr if cause else result.stdout == clean.stdout
