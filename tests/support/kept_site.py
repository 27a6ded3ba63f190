"""A tiny site as one release left it on disk, from simulated slides, with all that the service said of it.

`python -m tests.support.kept_site FOLDER` makes one. A release that changes a format adds a folder, and no
later change may touch it.
"""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import tifffile
from sqlalchemy import update
from tests.support import reviews
from tests.support.encoders import write_tiny_encoder
from tests.support.postgres import Postgres, find_programs
from tests.support.receiver import receiving
from tests.support.reviews import accepted
from tests.support.service import Caller, Site, invoke
from tests.support.sign_in import PASSWORD
from tests.support.slides import write_slide

from gradepanel import Grader, load_bundle, load_task
from gradepanel.slides.opener import open_slide
from gradepanel.slides.slide import SIMULATOR
from gradepanel_service.infra.tables.accounts import Key
from gradepanel_training import embed, read_ratings, simulate, train

KEPT = sorted(Path(__file__).parents[1].glob("release/format-*"))
PASSING_FILES = ("*.lock", "gradepanel.db*", "reserve", "backup-folders.txt")
SETTINGS = {"quorum": 3, "audit_share": 1}
SIDE_PX = 512


def environment_of(folder, database_url):
    places = {"GRADEPANEL_HOME": str(folder / "home"), "GRADEPANEL_MODELS": str(folder / "models")}
    return places | {"GRADEPANEL_DATABASE_URL": database_url}


def train_models(work, models):
    task = load_task("isup")
    simulate(work / "cohort", task, cases=140, raters=6, outlines=False)
    write_tiny_encoder(work / "tiny")
    embed([work / "cohort/slides"], task, str(work / "tiny"), work / "features", device="cpu")
    ratings = read_ratings(work / "cohort/ratings.csv", task)
    for method in ("ldm", "cldm", "panel"):
        small = {"fold_models": 2, "width": 16, "attention_units": 4, "support": 4, "samples": 8}
        train(ratings, work / "features", models / method, method=method, settings=small, device="cpu")


def cut_small(source, target):
    """The most stained square of a simulated slide."""
    with open_slide(source) as slide:
        pixels, mpp = tifffile.imread(source), slide.header.mpp
    darkness = cv2.blur(255 - pixels.min(axis=2), (SIDE_PX, SIDE_PX), anchor=(0, 0))[:-SIDE_PX, :-SIDE_PX]
    top, left = np.unravel_index(darkness.argmax(), darkness.shape)
    square = pixels[top : top + SIDE_PX, left : left + SIDE_PX]
    return write_slide(
        target, square, mpp, downsamples=(1,), software=SIMULATOR, compressionargs={"level": 70}
    )


def live_a_day(site, slides, receiver):
    """Leaves a row of each kind. Gives the callers, and the analyses."""
    lis, admin = Caller(site, "lis", "lis"), Caller(site, "admin", "admin")
    readers = [Caller(site, f"simulated-{number}", "pathologist") for number in range(1, 4)]
    with site.database.writing() as session:
        session.execute(update(Key).values(expires_at=None))
    accepted(
        admin("POST", "/v1/accounts", json={"name": "desk", "role": "pathologist", "password": PASSWORD})
    )
    accepted(admin("POST", "/v1/webhooks", json={"account": "lis", "url": receiver.url}))

    def submit(slide, accession, **fields):
        fields |= {"accession": accession, "patient_key": f"P-{accession}", "barcode": slide.stem}
        return accepted(lis.upload(slide, "cldm", {"Idempotency-Key": slide.stem}, **fields))

    signed = submit(slides[0], "SIM-1", expected_cases=1, specimen="Core 1", site="left base", block="A1")
    reviews.reveal(readers[2], signed)
    reviews.read(readers[0], signed, "GG1", comment="Glands of 5 µm & more\n<on two lines>")
    accepted(reviews.post(readers[0], signed, "requests", colleagues=[readers[1].name], note="Please look."))
    reviews.read(readers[1], signed, "GG2")
    reviews.read(readers[2], signed, "indefinite")
    reviews.meet(readers[0], signed, "GG2", attendees=[reader.name for reader in readers])
    reviews.sign(readers[0], signed, comment="Agreed at the meeting.")
    reviews.amend(readers[0], signed, "GG3")

    unread = submit(slides[1], "SIM-2", expected_cases=2, priority="urgent")
    rerun = accepted(lis.act(unread, "rerun", model="panel"))
    withdrawn, erased = submit(slides[2], "SIM-3"), submit(slides[3], "SIM-4")
    accepted(lis.act(withdrawn, "withdraw", reason="other"))
    assert lis("DELETE", f"/v1/slides/{erased['slides'][0]['id']}").is_success
    site.invoke("models", "stop", "panel")

    site.server.stop()
    site.serve("--no-worker")
    queued = accepted(lis.upload(slides[4], "cldm", wait=0))
    return lis, admin, [signed, unread, rerun, withdrawn, erased], queued


def addresses_of(analyses):
    yield from (
        "/v1/accounts",
        "/v1/accessions",
        "/v1/models/panel",
        "/v1/models/ldm/raters",
        "/v1/events?limit=200",
    )
    for each in analyses:
        yield from (f"/v1/analyses/{each['id']}", f"/v1/reviews/{each['case_id']}")


def metric_names(site):
    return set(re.findall(r"^# TYPE (gradepanel_\w+)", site.scrape(), re.MULTILINE))


def as_postgresql_dump(work):
    """The same records and our own tables, without the job queue's."""
    (work / "other/home").mkdir(parents=True)
    shutil.copy(work / "home/home.id", work / "other/home")
    with Postgres() as server:
        url = server.new_database()
        assert invoke(environment_of(work / "other", url), "restore", work / "backup").exit_code == 0
        options = ["--schema=public", "--inserts", "--no-owner", "--no-privileges", "--no-comments"]
        dump = subprocess.check_output([find_programs() / "pg_dump", *options, url], text=True)
    return re.sub(r"^(--.*|\\.*|CREATE SCHEMA public;|)\n", "", dump, flags=re.MULTILINE)


def keep(out, work):
    train_models(work, out / "models")
    sources = sorted((work / "cohort/slides").iterdir())
    slides = [cut_small(sources[number], work / f"slide-{number}.tiff") for number in range(5)]
    shutil.copy(slides[0], out / "slide.tiff")
    embed([out / "slide.tiff"], load_task("isup"), str(work / "tiny"), work / "bag", device="cpu")
    shutil.copy(work / "bag/slide.h5", out / "bag.h5")
    bundles = [load_bundle(folder) for folder in sorted((out / "models").iterdir())]
    verdicts = {each.name: Grader("cpu").grade(slides[0], each).model_dump(mode="json") for each in bundles}

    shutil.copytree(out / "models", work / "models")
    with receiving() as receiver, Site(work, **SETTINGS) as site:
        site.serve()
        lis, admin, analyses, queued = live_a_day(site, slides, receiver)
        answers = {address: accepted(admin("GET", address)) for address in addresses_of(analyses)}
        audit = [json.loads(line) for line in admin("GET", "/v1/audit").text.splitlines()]
        metrics = sorted(metric_names(site))
        site.invoke("backup", work / "backup")
        site.server.stop()
    said = {"verdicts": verdicts, "answers": answers, "audit": audit, "metrics": metrics}
    said["queued"] = queued["id"]
    said["keys"] = {caller.name: caller.headers for caller in (lis, admin)}
    (out / "said.json").write_text(json.dumps(said, indent=1, ensure_ascii=False) + "\n")

    (out / "postgresql.sql").write_text(as_postgresql_dump(work))
    shutil.copytree(site.home, out / "home", ignore=shutil.ignore_patterns(*PASSING_FILES))
    with closing(sqlite3.connect(site.home / "gradepanel.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(out / "home/gradepanel.db")])
    # Its key, made for this simulated site alone, is in the home.
    shutil.copytree(work / "backup", out / "backup")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    with tempfile.TemporaryDirectory() as workshop:
        keep(Path(sys.argv[1]), Path(workshop))
