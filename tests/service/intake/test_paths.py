import os
import shutil
from contextlib import ExitStack
from threading import Event
from types import SimpleNamespace

import pytest
from PIL import Image
from tests.support.packed_slides import write_dicom, write_mirax
from tests.support.service import refusal
from tests.support.slides import tissue_picture

from gradepanel.files import sha256_of
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.incoming_file import IncomingFile
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.settings import Settings
from gradepanel_service.intake.submissions.slide_roots import copy_from_roots, open_under_roots

pytestmark = pytest.mark.only("sqlite")


def test_a_file_a_link_a_folder_and_a_zip_under_a_root_are_each_one_slide(site, lis, slide, scans):
    (folder := scans / "Quigley").mkdir()
    file = shutil.copy(slide, folder / "scan.tiff")
    (link := scans / "link.tiff").symlink_to(file)
    archive = shutil.make_archive(scans / "packed", "zip", folder)
    expected = lis.upload(slide).json()["verdict"]
    analyses = [lis.submit(path).json() for path in (file, link, folder, f"{folder}/../Quigley/", archive)]
    assert [analysis["verdict"] for analysis in analyses] == [expected] * 5
    hashes = [analysis["slides"][0]["sha256"] for analysis in analyses]
    assert hashes[0] == hashes[1] == sha256_of(slide) != hashes[2] == hashes[3]
    assert "quigley" not in (site.dump() + site.server.log).lower()


@pytest.mark.only("postgresql")
def test_a_region_can_be_a_path_too(lis, slide, scans):
    mask = Image.new("L", (160, 110))
    mask.paste(255, (0, 0, 70, 110))
    mask.save(region := scans / "left.png")
    by_path = lis.submit({"path": str(shutil.copy(slide, scans)), "region": {"path": str(region)}}).json()
    assert by_path["slides"][0]["region_sha256"] == sha256_of(region)
    assert by_path["verdict"] == lis.upload(slide, region=region).json()["verdict"]


def test_no_path_leads_out_of_the_roots(site, lis, slide, scans):
    (scans / "file.tiff").symlink_to(slide)
    (scans / "folder").symlink_to(slide.parent)
    (scans / "holder").mkdir()
    (scans / "holder" / "inner.tiff").symlink_to(slide)
    (sibling := site.folder / "scans-other").mkdir()
    before = site.slide_files()
    for path in (
        slide,
        slide.parent / "absent.tiff",
        f"{scans}/{os.path.relpath(slide, scans)}",
        scans / "file.tiff",
        scans / "folder" / slide.name,
        scans / "holder",
        shutil.copy(slide, sibling),
        "relative.tiff",
    ):
        assert refusal(lis.submit(path)) == (422, "path_not_allowed"), path
    assert site.slide_files() == before


def test_what_is_no_slide_is_refused_at_once(lis, scans):
    os.mkfifo(scans / "pipe.svs")
    (scans / "empty.svs").touch()
    (scans / "loop").mkdir()
    (scans / "loop" / "again").symlink_to(scans / "loop" / "again")
    for name in ("pipe.svs", "empty.svs", "absent.svs", "loop", "x" * 300):
        assert refusal(lis.submit(scans / name)) == (422, "path_unreadable"), name
    (scans / "huge.svs").write_bytes(bytes(8_000_001))
    assert refusal(lis.submit(scans / "huge.svs")) == (413, "too_large")
    assert refusal(lis.submit({"path": str(scans), "upload": "a"})) == (422, "invalid_request")


def test_the_home_is_out_of_reach_even_under_a_root(tmp_path):
    (home := tmp_path / "home").mkdir()
    settings = Settings(home=home, slide_roots=[tmp_path])
    with pytest.raises(Problem, match="SLIDE_ROOTS"), open_under_roots(settings, home):
        pass


def test_a_link_put_in_place_after_the_check_is_not_followed(tmp_path, monkeypatch):
    (root := tmp_path / "root").mkdir()
    (tmp_path / "outside.svs").write_text("outside")
    (root / "a.svs").symlink_to(tmp_path / "outside.svs")
    settings = Settings(home=tmp_path / "home", slide_roots=[root])
    # The check then sees the path as it was before the link was made.
    monkeypatch.setattr(os.path, "realpath", str)
    with pytest.raises(Problem, match="no regular file"), open_under_roots(settings, root / "a.svs"):
        pass


def test_a_file_that_the_scanner_is_still_writing_is_refused(tmp_path, monkeypatch):
    (scan := tmp_path / "a.svs").write_text("half")
    (settings := Settings(home=tmp_path / "home", slide_roots=[tmp_path])).home.mkdir()
    (settings.home / "home.id").touch()
    service = SimpleNamespace(settings=settings, store=FileStore(settings.home), stopping=Event())
    monkeypatch.setattr(IncomingFile, "write", lambda *_: scan.write_text("half, and more"))
    with pytest.raises(Problem, match="changed"), ExitStack() as cleanup:
        copy_from_roots(service, scan, 100, cleanup)


@pytest.mark.parametrize(("write", "name"), [(write_dicom, "series"), (write_mirax, "S26.1.mrxs")])
def test_a_format_of_several_files_is_fetched_whole(lis, scans, write, name):
    verdict = lis.submit(write(scans / name, tissue_picture(768, 768))).json()["verdict"]
    assert (verdict["outcome"], verdict["slide"]["mpp"]) == ("graded", pytest.approx(0.5))
