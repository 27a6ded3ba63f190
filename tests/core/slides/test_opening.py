import shutil
from typing import get_args

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from tests.support.slides import refusal_of, tiles_of, tissue_picture, write_slide

from gradepanel.reasons import NotGradable, RefusalCode
from gradepanel.slides.opening import open_slide
from gradepanel.slides.slide import ChunkLost

PICTURE = tissue_picture(512, 512)


def write_vast(path, side, mpp):
    """A small file that claims a vast canvas."""
    write_slide(path, PICTURE, mpp, downsamples=(1,))
    with tifffile.TiffFile(path, mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength"):
            tiff.pages[0].tags[tag].overwrite(side, dtype="I")
    return path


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


@pytest.mark.parametrize(
    ("side", "mpp", "words"),
    [(2_000_000, 0.5, "pixel count"), (100_000, 1.0, "mm²"), (200_000, 0.25, "pyramid")],
)
def test_a_slide_past_a_limit_is_too_large(tmp_path, side, mpp, words):
    reason = refusal_of(tiles_of, write_vast(tmp_path / "a.tif", side, mpp))
    assert reason.code == "too_large"
    assert reason.value > reason.threshold
    assert words in reason.message


def test_channels_of_grey_are_not_brightfield(tmp_path):
    tifffile.imwrite(tmp_path / "a.ome.tif", np.zeros((5, 64, 64), np.uint16), metadata={"axes": "CYX"})
    assert refusal_of(tiles_of, tmp_path / "a.ome.tif").code == "not_brightfield"


@pytest.mark.parametrize(("name", "codes"), [("scan 2", ["images_unread"]), ("label image", [])])
def test_a_second_scan_in_the_file_is_a_finding_and_a_label_is_not(tmp_path, name, codes):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as tiff:
        tiff.write(PICTURE, tile=(128, 128), metadata={"Name": "scan 1"})
        tiff.write(PICTURE[:200], tile=(128, 128), metadata={"Name": name})
    with open_slide(tmp_path / "a.ome.tif") as slide:
        assert [finding.code for finding in slide.header.findings] == codes


def test_chunks_with_fewer_channels_than_the_header_states_are_lost(tmp_path):
    path = write_slide(tmp_path / "a.tif", PICTURE, downsamples=(1,))
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages[0].tags["PlanarConfiguration"].overwrite(0)
    with open_slide(path) as slide, pytest.raises(ChunkLost):
        slide.read_chunk(slide.header.levels[0], 0, 0, 1)
