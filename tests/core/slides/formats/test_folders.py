import shutil
import tempfile
from typing import get_args

import numpy as np
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.encoders import write_tiny_encoder
from tests.support.packed_slides import write_dicom, write_mirax, zip_of
from tests.support.slides import (
    codes_of,
    levels_apart,
    refusal_of,
    report_of,
    tiles_of,
    tissue_picture,
    write_slide,
)

from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.pipeline import embed_slide
from gradepanel.reasons import RefusalCode
from gradepanel.recipe import Recipe
from gradepanel.slides.opener import open_slide
from gradepanel.tasks.task_files import load_task
from gradepanel_training.embedding.inputs import InputError, file_stamp, find_slides

PICTURE = tissue_picture(768, 512)
ISUP = load_task("isup")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    (folder / "plain").mkdir()
    write_slide(folder / "plain" / "a.tif", PICTURE)
    write_dicom(folder / "dicom", PICTURE)
    write_dicom(folder / "export" / "study" / "series", PICTURE, name="IM{}")
    write_mirax(folder / "mirax" / "a.mrxs", PICTURE)
    for name in ("plain", "dicom", "export", "mirax"):
        zip_of(folder / name, folder / f"{name}-upload")
    return folder


@pytest.fixture(scope="module")
def embed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    recipe = Recipe(encoder=write_tiny_encoder(folder, tile_px=64), unit="slide", mpp=1.0)
    encoder = Encoder(folder, "cpu")
    return lambda path: embed_slide(path, recipe, encoder)


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize(
    "name",
    [
        *("dicom", "export", "mirax", "mirax/a", "mirax/a.mrxs", "plain"),
        *("dicom-upload", "export-upload", "mirax-upload", "plain-upload"),
    ],
)
def test_a_folder_or_a_zip_of_any_name_gives_the_bag_of_the_plain_file(made, embed, scratch, name):
    bag, plain = embed(made / name), embed(made / "plain" / "a.tif")
    assert np.array_equal(bag.coords, plain.coords)
    assert (bag.slide.mpp, bag.findings) == (pytest.approx(0.5), ())
    np.testing.assert_allclose(bag.features, plain.features, atol=0.03)
    assert not list(scratch.iterdir()), "an unpacked slide is a patient's data"


def test_a_dicom_file_alone_is_not_joined_by_its_neighbours(made):
    with open_slide(made / "dicom" / "image1.dcm") as alone, open_slide(made / "dicom") as series:
        assert (len(alone.header.levels), len(series.header.levels)) == (1, 2)


def test_a_dicom_label_is_no_slide(made):
    assert refusal_of(tiles_of, made / "dicom" / "image0.dcm").code == "unreadable"


@pytest.mark.parametrize("name", ["dicom", "mirax"])
def test_the_patients_name_in_a_header_goes_nowhere(made, caplog, capfd, name):
    caplog.set_level("DEBUG")
    with open_slide(made / name) as slide:
        told = repr(slide.header) + report_of(made / name).model_dump_json()
    assert "Doe" not in told + caplog.text + capfd.readouterr().err


@pytest.mark.parametrize(("other", "words"), [("export", "2 DICOM series"), ("mirax", "2 slides")])
def test_two_slides_in_one_zip_are_a_clear_error(made, tmp_path, other, words):
    for name in ("dicom", other):
        shutil.copytree(made / name, tmp_path / "both" / name)
    reason = refusal_of(tiles_of, zip_of(tmp_path / "both", tmp_path / "both.zip"))
    assert reason.code == "unreadable"
    assert words in reason.message


@pytest.mark.parametrize(
    "other", ["b.zip", "b.iSyntax", "b.qptiff", "b.vsi", "b.tf8", "b.jp2", "b.7z", "b.tar.gz", "b.svs.gz"]
)
def test_a_slide_beside_a_scan_of_another_format_is_not_graded_alone(made, tmp_path, other):
    folder = shutil.copytree(made / "plain", tmp_path / "both")
    (folder / other).write_bytes(b"a scan")
    for path in (folder, zip_of(folder, tmp_path / "both.zip")):
        reason = refusal_of(tiles_of, path)
        assert (reason.code, "2 slides" in reason.message) == ("unreadable", True)


@pytest.mark.parametrize("other", ["b", "b.svs.part"])
def test_a_slide_beside_one_that_lost_its_extension_is_not_graded_alone(made, tmp_path, other):
    folder = shutil.copytree(made / "plain", tmp_path / "both")
    shutil.copy(folder / "a.tif", folder / other)
    assert "2 slides" in refusal_of(tiles_of, zip_of(folder, tmp_path / "both.zip")).message


def test_notes_and_a_thumbnail_beside_a_slide_are_no_second_slide(made, tmp_path):
    folder = shutil.copytree(made / "plain", tmp_path / "one")
    for name in ("a.jpg", "a.xml", "a.geojson.gz", "list.xlsx", "._a.tif"):
        (folder / name).write_bytes(b"PK\x03\x04")
    assert report_of(folder).refusal is None


@pytest.mark.parametrize(
    ("alike", "differing", "words"),
    [
        ({}, "ContainerIdentifier", "2 DICOM series"),
        ({}, "PatientID", "2 DICOM series"),
        ({"SOPInstanceUID": "1.2"}, "StudyID", "one identifier"),
    ],
)
def test_two_slides_that_an_anonymiser_gave_one_series_are_not_taken_for_one(
    tmp_path, alike, differing, words
):
    for seed, name in enumerate("ab"):
        for path in write_dicom(tmp_path / name, tissue_picture(768, 512, seed)).iterdir():
            image = pydicom.dcmread(path)
            image.update({"SeriesInstanceUID": "1.2.3", differing: name} | alike)
            image.save_as(path)
    assert words in refusal_of(tiles_of, tmp_path).message


def test_a_file_that_was_sent_twice_is_one_level(made, tmp_path):
    folder = shutil.copytree(made / "dicom", tmp_path / "twice")
    shutil.copy(folder / "image1.dcm", folder / "again.dcm")
    assert np.array_equal(tiles_of(folder)[1], tiles_of(made / "dicom")[1])


@pytest.mark.parametrize(
    ("gone", "words"), [("a/Data0000.dat", "1 of the 2 files"), ("a/Slidedat.ini", "only a preview")]
)
def test_a_mirax_slide_says_what_is_missing(made, tmp_path, gone, words):
    folder = shutil.copytree(made / "mirax", tmp_path / "mirax")
    (folder / gone).unlink()
    reason = refusal_of(tiles_of, folder / "a.mrxs")
    assert reason.code == "unreadable"
    assert words in reason.message


@pytest.mark.parametrize("name", ["Data0000.dat", "Index.dat"])
@pytest.mark.parametrize("way", ["relative", "link"])
def test_a_mirax_index_cannot_lead_out_of_its_folder(made, tmp_path, name, way):
    folder = shutil.copytree(made / "mirax", tmp_path / "mirax") / "a"
    outside = (folder / name).rename(tmp_path / name)
    if way == "link":
        (folder / name).symlink_to(outside)
    else:
        index = (folder / "Slidedat.ini").read_bytes()
        (folder / "Slidedat.ini").write_bytes(index.replace(name.encode(), f"../../{name}".encode()))
    assert "outside its folder" in refusal_of(tiles_of, folder.with_suffix(".mrxs")).message


def test_a_vms_index_cannot_lead_out_of_its_folder(tmp_path):
    (tmp_path / "slide").mkdir()
    (tmp_path / "other.jpg").touch()
    keys = ["NoLayers=1", "NoJpegColumns=1", "NoJpegRows=1", "ImageFile=../other.jpg"]
    (tmp_path / "slide" / "a.vms").write_text("\n".join(["[Virtual Microscope Specimen]", *keys]))
    assert "outside its folder" in refusal_of(tiles_of, tmp_path / "slide" / "a.vms").message


def test_a_link_cannot_lead_out_of_a_series(made, tmp_path):
    (tmp_path / "image1.dcm").symlink_to(made / "dicom" / "image1.dcm")
    assert "leads out" in refusal_of(tiles_of, tmp_path).message


def test_a_scan_far_into_its_canvas_keeps_its_true_positions(made, tmp_path):
    near, near_tiles = tiles_of(made / "mirax", tile_px=128)
    far, far_tiles = tiles_of(write_mirax(tmp_path / "a.mrxs", PICTURE, offset=(8, 4)), tile_px=128)
    assert np.array_equal(far.coords, near.coords + np.array([2048, 1024]))
    assert levels_apart(far_tiles, near_tiles) < 1


def test_a_region_from_qupath_counts_from_the_scans_corner(tmp_path):
    path, region = write_mirax(tmp_path / "a.mrxs", PICTURE, offset=(8, 4)), tmp_path / "region.geojson"
    region.write_text('{"type": "Polygon", "coordinates": [[[300, 10], [400, 10], [400, 50]]]}')
    assert tiles_of(path, tile_px=128, region=region)[0].coords.tolist() == [[2048 + 256, 1024]]


PARTS = ["plain/a.tif", "dicom/image1.dcm", "mirax/a/Data0000.dat", "mirax/a/Index.dat", "dicom-upload"]


def damaged(made, folder, part, change):
    top = folder / part.split("/")[0]
    (shutil.copytree if "/" in part else shutil.copy)(made / top.name, top)
    (folder / part).write_bytes(change((folder / part).read_bytes()))
    return top


@pytest.mark.parametrize("part", PARTS)
@settings(max_examples=10)
@given(share=st.floats(0, 0.6))
def test_a_slide_that_is_cut_short_never_passes_unflagged(made, tmp_path_factory, part, share):
    path = damaged(made, tmp_path_factory.mktemp("cut"), part, lambda whole: whole[: int(len(whole) * share)])
    assert {"unreadable", "tiles_lost", "too_coarse"} & set(codes_of(report_of(path, mpp=0.5)))


@pytest.mark.parametrize("part", [*PARTS[1:], "mirax/a/Slidedat.ini"])
@settings(max_examples=15)
@given(changes=st.dictionaries(st.integers(-400, 900), st.integers(0, 255), min_size=1, max_size=4))
def test_a_slide_with_changed_bytes_gives_tiles_or_a_refusal(made, tmp_path_factory, part, changes):
    def change(whole):
        stored = bytearray(whole)
        for position, value in changes.items():
            stored[position % len(stored)] = value
        return stored

    report = report_of(damaged(made, tmp_path_factory.mktemp("changed"), part, change))
    assert report.tiles or report.refusal.code in get_args(RefusalCode)


def test_a_dicom_table_of_frames_that_is_damaged_misplaces_none(made, tmp_path):
    stored = bytearray((made / "dicom" / "image1.dcm").read_bytes())
    stored[stored.index(b"\xe0\x7f\x10\x00OB") + 26] = 0x7D
    (tmp_path / "a.dcm").write_bytes(stored)
    assert np.array_equal(tiles_of(tmp_path / "a.dcm")[1], tiles_of(made / "dicom" / "image1.dcm")[1])


def test_in_a_cohort_each_series_zip_and_mirax_pair_is_one_slide(made, tmp_path):
    cohort = shutil.copytree(made / "mirax", tmp_path / "cohort")
    shutil.copytree(made / "export" / "study" / "series", cohort / "b")
    shutil.copy(made / "dicom-upload", cohort / "c.zip")
    shutil.copytree(made / "mirax" / "a", cohort / "d")
    shutil.copytree(made / "plain", cohort / "another cohort")
    (cohort / "e.dcm").write_text("damaged, and reported when its turn comes")
    (cohort / "f.isyntax").touch()
    said = []
    found = find_slides([cohort], ISUP, said.append)
    assert [path.name for path in found] == ["a.mrxs", "b", "c.zip", "d", "e.dcm"]
    assert [line.rpartition(": ")[2] for line in said] == ["another cohort", "f.isyntax"]
    assert find_slides([made / "dicom"], ISUP) == [made / "dicom"]


def test_the_files_of_a_series_are_never_taken_for_slides_of_a_cohort(made, tmp_path):
    cohort = shutil.copytree(made / "dicom", tmp_path / "cohort")
    shutil.copy(made / "plain" / "a.tif", cohort)
    with pytest.raises(InputError, match="a folder of its own"):
        find_slides([cohort], ISUP)


def test_a_rescan_into_the_same_folder_changes_its_stamp(made, tmp_path):
    folder = shutil.copytree(made / "dicom", tmp_path / "copy")
    assert file_stamp(folder, None, None) == file_stamp(made / "dicom", None, None)
    assert file_stamp(write_dicom(folder, PICTURE[::-1]), None, None) != file_stamp(
        made / "dicom", None, None
    )
