import numpy as np
import pytest
import tifffile
from PIL import Image
from tests.support.packed_slides import LABEL
from tests.support.slides import levels_apart, refusal_of, tissue_picture, write_slide

from gradepanel.slides.views.display import Display
from gradepanel.slides.views.plain_images import open_slide_or_image

PICTURE = tissue_picture(700, 300)


def shown(path):
    with open_slide_or_image(path) as slide:
        return Display(slide).cut_region(0, 0, 1, slide.header.size).pixels


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_patch_is_shown_whole(tmp_path, name, mode):
    (image := Image.fromarray(PICTURE).convert(mode)).save(tmp_path / name)
    assert levels_apart(shown(tmp_path / name), np.asarray(image.convert("RGB"))) < 4


def test_a_slide_that_is_cut_short_is_refused_as_a_slide(tmp_path):
    path = write_slide(tmp_path / "a.svs", PICTURE, downsamples=(1,))
    path.write_bytes(path.read_bytes()[:-5000])
    assert "cut short" in refusal_of(shown, path).message


def test_the_label_never_stands_in_for_a_slide_that_cannot_be_read(tmp_path):
    Image.fromarray(LABEL).save(tmp_path / "alone.mrxs", "JPEG")
    assert refusal_of(shown, tmp_path / "alone.mrxs").code == "unreadable"
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(LABEL, description="label", metadata=None)
        tiff.write(PICTURE[..., 0], tile=(256, 256), metadata=None)
    assert refusal_of(shown, tmp_path / "a.tif").code == "not_brightfield"
