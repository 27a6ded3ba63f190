import cv2
import numpy as np
import pytest
from PIL import Image
from tests.support.flaws import penned
from tests.support.slides import codes_of, glass_picture, report_of, tiles_of, tissue_picture, write_slide

from gradepanel.slides.masks import shrunk
from gradepanel.slides.opener import open_slide
from gradepanel.slides.scale import Scale
from gradepanel.slides.tissue.finder import find_tissue

PENS = {
    "green": (40, 150, 110),
    "blue": (30, 60, 170),
    "black": (25, 25, 30),
    "red": (215, 30, 60),
    "violet": (120, 40, 190),
    "orange": (245, 140, 30),
    "yellow": (240, 220, 60),
}
SECTION = [[row, column] for row in range(4) for column in range(2)]


def section():
    """At 1 µm/px: tissue in the first two columns of tiles, and four columns of glass."""
    pixels = glass_picture(1344, 896)
    pixels[30:866, 30:420] = cv2.resize(tissue_picture(780, 1672), (390, 836), interpolation=cv2.INTER_AREA)
    return pixels


def marked(pixels, colour, start, end, width=130, blur=12):
    """A mark lies on the coverslip, so it is out of focus, and filters the light that comes through."""
    depth = cv2.line(np.zeros(pixels.shape[:2], np.float32), start, end, 1, width)
    depth = cv2.GaussianBlur(depth, (0, 0), blur)[..., None]
    return (pixels * (np.array(colour) / 243) ** depth).clip(0, 255).astype(np.uint8)


def cells_of(tmp_path, pixels):
    return tiles_of(write_slide(tmp_path / "a.tif", pixels, 1.0))[0].cells.tolist()


@pytest.mark.parametrize("pen", PENS)
def test_pen_beside_the_tissue_is_left_out_and_reported(tmp_path, pen):
    assert cells_of(tmp_path, marked(section(), PENS[pen], (800, 120), (1100, 780))) == SECTION
    report = report_of(tmp_path / "a.tif")
    assert (report.ink_mm2, codes_of(report)) == (pytest.approx(0.125, rel=0.3), [])


@pytest.mark.parametrize("pen", PENS)
def test_pen_across_the_tissue_flags_the_slide(tmp_path, pen):
    pixels = marked(section(), PENS[pen], (100, 400), (1200, 500))
    assert "ink_on_tissue" in codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0)))


@pytest.mark.parametrize("colour", [(90, 90, 95), (150, 140, 160)])
def test_a_coverslips_edge_is_left_out(tmp_path, colour):
    assert cells_of(tmp_path, marked(section(), colour, (1000, 0), (1020, 896), 40, 4)) == SECTION


def test_a_small_fragment_beside_a_stroke_is_kept(tmp_path):
    pixels = section()
    pixels[500:540, 780:820] = cv2.resize(tissue_picture(80, 80), (40, 40), interpolation=cv2.INTER_AREA)
    assert cells_of(tmp_path, marked(pixels, PENS["blue"], (930, 100), (930, 800))) == sorted(
        [*SECTION, [2, 3]]
    )


def test_tissue_under_a_shadow_is_kept(tmp_path):
    assert cells_of(tmp_path, marked(section(), (150, 150, 150), (200, 0), (200, 896), 700, 30)) == SECTION


def test_a_streak_of_blood_on_the_glass_is_no_red_pen(tmp_path):
    pixels = section()
    pixels[100:800, 940:1080] = (225, 70, 90)
    for x, y in np.random.default_rng(0).integers((940, 100), (1080, 800), (2500, 2)).tolist():
        cv2.circle(pixels, (x, y), 3, (190, 25, 55), -1)
        cv2.circle(pixels, (x, y), 4, (235, 110, 125), 1)
    assert cells_of(tmp_path, pixels) == sorted(SECTION + [[row, 4] for row in range(4)])
    assert report_of(tmp_path / "a.tif").ink_mm2 == 0


def test_smooth_eosin_inside_the_tissue_is_no_pink_pen(tmp_path):
    pixels = section()
    pixels[150:750, 130:320] = (235, 90, 160)
    report = report_of(write_slide(tmp_path / "a.tif", pixels, 1.0))
    assert (report.ink_mm2, report.tissue_mm2) == (0, pytest.approx(0.39 * 0.836, rel=0.05))


# The pictures state no scale. These are judged from the sections' sizes.
@pytest.mark.parametrize(("name", "least_found"), [("green", 0.98), ("red", 0.65)])
def test_real_pen_is_found_and_the_section_is_spared(real_data, tmp_path, name, least_found):
    pixels = np.asarray(Image.open(real_data / "pen" / f"{name}.png").convert("RGB"))
    with open_slide(write_slide(tmp_path / "a.tif", pixels, downsamples=(1,), compression=None)) as slide:
        found = find_tissue(slide, Scale(16, 16, "given"))
    pen = np.asarray(
        Image.open(real_data / "pen" / f"{name}-mask.png").convert("L").resize(pixels.shape[1::-1])
    )
    ink, tissue = found.marks.ink[::2, ::2], found.tissue[::2, ::2]
    pink = shrunk((pixels[..., 1] + 25.0 < pixels[..., 2]) & (pixels[..., 1] > 110) & (pen < 128), 2)
    assert ink[shrunk(pen > 127, 1)].mean() > least_found
    assert tissue[pink].mean() > 0.995


def test_a_real_blot_on_a_core_flags_it(real_data, tmp_path):
    pixels = np.asarray(Image.open(real_data / "pen" / "prostate-core-with-ink.jpg"))
    assert codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 2.0), mpp=2.0)) == ["ink_on_tissue"]


@pytest.mark.parametrize("pen", ["green", "blue", "red", "violet"])
def test_a_streaky_and_grainy_stroke_on_glass_is_no_tissue(tmp_path, pen):
    pixels, _ = penned(
        section(), PENS[pen], (800, 150), (1100, 750), 200, streaks=0.3, grain=0.2, grain_px=12
    )
    assert cells_of(tmp_path, pixels) == SECTION
    assert codes_of(report_of(tmp_path / "a.tif")) == []


@pytest.mark.parametrize("colour", [PENS["green"], PENS["red"], (230, 130, 160), (110, 140, 210)])
def test_a_fragment_wholly_under_a_stroke_is_kept(tmp_path, colour):
    pixels = section()
    pixels[520:580, 960:1020] = section()[100:160, 100:160]
    pixels, _ = penned(pixels, colour, (1000, 100), (1000, 800), 200, streaks=0.2)
    assert [2, 4] in cells_of(tmp_path, pixels)


@pytest.mark.parametrize(("name", "glass"), [("red", np.s_[270:450, :150]), ("green", np.s_[130:, :180])])
def test_real_pen_on_glass_is_no_tissue_even_where_its_streaks_are_the_size_of_cells(
    real_data, tmp_path, name, glass
):
    pixels = np.asarray(Image.open(real_data / "pen" / f"{name}.png").convert("RGB"))
    with open_slide(write_slide(tmp_path / "a.tif", pixels, downsamples=(1,), compression=None)) as slide:
        tissue = find_tissue(slide, Scale(8, 8, "given")).tissue
    pen = Image.open(real_data / "pen" / f"{name}-mask.png").convert("L").resize(pixels.shape[1::-1])
    assert tissue[glass][np.asarray(pen)[glass] > 127].mean() < 0.06


@pytest.mark.parametrize("pen", ["black", "green", "blue", "red", "violet"])
def test_a_core_wholly_under_a_stroke_flags_the_slide(tmp_path, pen):
    pixels = section()
    pixels[250:650, 900:1100] = section()[100:500, 100:300]
    pixels, _ = penned(pixels, PENS[pen], (1000, 230), (1000, 670), 400)
    assert "ink_on_tissue" in codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0)))
