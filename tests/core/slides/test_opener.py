import shutil
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from tests.support.slides import (
    codes_of,
    corrupt_tiles,
    refusal_of,
    report_of,
    slide_overview,
    tiles_of,
    tissue_picture,
    write_slide,
)

from gradepanel.reasons import NotGradable, RefusalCode
from gradepanel.slides.opener import open_slide
from gradepanel.slides.slide import ChunkLost

PICTURE = tissue_picture(512, 512)


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("skin-wrong-scale.tiff", "unknown_scale", "slide_mpp"),
        ("no-scale-jpeg2000.svs", "unknown_scale", "slide_mpp"),
        ("fluorescence.ndpi", "not_brightfield", "fluorescence"),
        ("overview-only.dcm", "too_coarse", "29 µm/px"),
        ("without-its-folder.mrxs", "unreadable", "folder"),
    ],
)
def test_real_files_that_cannot_be_graded_say_why(real_data, name, code, words):
    reason = refusal_of(tiles_of, real_data / "slides" / name)
    assert reason.code == code
    assert words in reason.message


def test_a_slide_is_known_by_its_content(real_data, tmp_path):
    shutil.copy(real_data / "slides" / "skin.svs", tmp_path / "0a1b2c")
    with open_slide(tmp_path / "0a1b2c") as slide:
        assert slide.header.mpp == (0.499, 0.499)
        assert len(slide.header.levels) == 1, "the thumbnail, label and macro are no levels"


@pytest.mark.parametrize("content", [None, b"", b"plain words", b"II*\0\xff\xff\xff\x00", "half", "png"])
def test_what_is_no_slide_is_unreadable_and_its_name_goes_nowhere(tmp_path, caplog, capfd, content):
    path = tmp_path / "Doe-Jane.svs"
    if content == "half":
        stored = write_slide(path, PICTURE).read_bytes()
        path.write_bytes(stored[: len(stored) // 2])
    elif content == "png":
        Image.fromarray(PICTURE).save(path, "PNG")
    elif content is not None:
        path.write_bytes(content)
    reason = refusal_of(tiles_of, path)
    assert reason.code == "unreadable"
    assert "Doe" not in reason.message + caplog.text + capfd.readouterr().err


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_header_gives_tiles_or_a_refusal(tmp_path_factory, changes):
    path = write_slide(tmp_path_factory.getbasetemp() / "damaged.tif", PICTURE)
    stored = bytearray(path.read_bytes())
    for position, value in changes:
        stored[position] = value
    path.write_bytes(stored)
    try:
        outcome = tiles_of(path)[1].shape[1:]
    except NotGradable as refusal:
        outcome = refusal.reason.code
    assert outcome in {(224, 224, 3), *get_args(RefusalCode)}


def test_channels_of_grey_are_not_brightfield(tmp_path):
    tifffile.imwrite(tmp_path / "a.ome.tif", np.zeros((5, 64, 64), np.uint16), metadata={"axes": "CYX"})
    assert refusal_of(tiles_of, tmp_path / "a.ome.tif").code == "not_brightfield"


@pytest.mark.parametrize("bigtiff", [False, True])
@pytest.mark.parametrize("kept", [0, 1, 30])
def test_a_file_that_ends_before_its_next_scan_is_damaged(tmp_path, bigtiff, kept):
    with tifffile.TiffWriter(path := tmp_path / "a.tif", bigtiff=bigtiff) as tiff:
        for scan in (PICTURE, PICTURE[:200]):
            tiff.write(scan, tile=(128, 128), metadata=None)
    with tifffile.TiffFile(path) as tiff:
        end = tiff.pages[1].offset + kept
    path.write_bytes(path.read_bytes()[:end])
    assert refusal_of(tiles_of, path, slide_mpp=0.5).code == "unreadable"


def test_chunks_with_fewer_channels_than_the_header_states_are_lost(tmp_path):
    path = write_slide(tmp_path / "a.tif", PICTURE, downsamples=(1,), compression="zlib")
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages[0].tags["PlanarConfiguration"].overwrite(0)
    with open_slide(path) as slide, pytest.raises(ChunkLost):
        slide.read_chunk(slide.header.levels[0], 0, 0, 1)


def test_a_vendors_tiff_is_laid_out_by_openslide(tmp_path):
    options = {"software": "MedScan", "description": "OverlapsXY=32 32;Background Color=ffffff"}
    with open_slide(write_slide(tmp_path / "a.tif", PICTURE, downsamples=(1,), **options)) as slide:
        assert (slide.header.format, slide.header.size, slide.header.findings) == ("Trestle", (480, 480), ())


def test_a_vendors_tiff_that_openslide_refuses_is_read_and_flagged(tmp_path):
    description = '<scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01"/>'
    report = report_of(write_slide(tmp_path / "a.scn", PICTURE, description=description))
    assert (report.tiles, codes_of(report)) == (4, ["layout_unchecked"])


@pytest.mark.parametrize(
    ("name", "slide_mpp", "kind", "mm2"),
    [
        ("prostate-biopsy.tiff", None, "TIFF", 1.2),
        ("skin.svs", None, "Aperio SVS", 0.6),
        ("skin-wrong-scale.tiff", 0.499, "TIFF", 0.6),
        ("no-scale-jpeg2000.svs", 0.5, "Aperio SVS", 2.5),
        ("big-endian.ome.tif", None, "OME-TIFF", 0.25**2),
    ],
)
def test_sound_real_slides_have_their_known_area_and_pass_every_check(real_data, name, slide_mpp, kind, mm2):
    report = report_of(real_data / "slides" / name, slide_mpp)
    assert (report.format, report.mpp_source) == (kind, "given" if slide_mpp else "file")
    assert (codes_of(report), report.ink_mm2) == ([], 0)
    assert report.blurred_share < 0.01
    assert report.tissue_mm2 == pytest.approx(mm2, rel=0.1)
    assert set(report.properties) <= {"reader", "compression", "magnification"}


def test_the_label_and_macro_are_never_decoded(real_data, tmp_path):
    path = Path(shutil.copyfile(real_data / "slides" / "skin.svs", tmp_path / "a.svs"))
    with tifffile.TiffFile(path) as tiff:
        photographs = [page for page in tiff.pages if not page.is_tiled]
    assert len(photographs) == 3
    for page in photographs:
        corrupt_tiles(path, range(len(page.dataoffsets)), page.index)
    assert np.array_equal(slide_overview(path, 200), slide_overview(real_data / "slides" / "skin.svs", 200))
