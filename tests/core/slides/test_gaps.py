"""A piece that a file marks as unscanned is glass, unless another level shows tissue there."""

import pytest
from tests.support.packed_slides import write_mirax
from tests.support.slides import codes_of, drop_tiles, glass_picture, report_of, tissue_picture, write_slide

# Eight stored tiles across. The first four hold a section, and a lone fragment lies in the seventh.
PICTURE = glass_picture(2048, 768)
PICTURE[:, :1016] = tissue_picture(1016, 768)
PICTURE[290:480, 1570:1760] = tissue_picture(190, 190)
SECTION, BESIDE_IT, FRAGMENT = 8 + 1, 8 + 4, 8 + 6


@pytest.mark.parametrize("downsamples", [(1, 4), (1, 4, 16)])
@pytest.mark.parametrize(
    ("index", "codes"), [(SECTION, ["tiles_lost"]), (FRAGMENT, ["tiles_lost"]), (BESIDE_IT, [])]
)
def test_a_missing_tile_flags_only_where_a_coarser_level_shows_tissue(tmp_path, downsamples, index, codes):
    path = write_slide(tmp_path / "a.tif", PICTURE, downsamples=downsamples)
    drop_tiles(path, [index])
    assert codes_of(report_of(path)) == codes


@pytest.mark.parametrize(("index", "codes"), [(FRAGMENT, ["tiles_lost"]), (BESIDE_IT, [])])
def test_so_does_one_on_the_very_level_that_tissue_is_found_on(tmp_path, index, codes):
    path = write_slide(tmp_path / "a.tif", PICTURE, 4.0)
    drop_tiles(path, [index])
    assert codes_of(report_of(path, mpp=4.0)) == codes


def test_a_tile_missing_from_a_coarse_level_hides_no_tissue(tmp_path):
    path = write_slide(tmp_path / "a.tif", PICTURE)
    sound = report_of(path)
    drop_tiles(path, [1], page=1)
    assert (report_of(path).tiles, report_of(path).findings) == (sound.tiles, ())


@pytest.mark.parametrize(("index", "codes"), [(SECTION, ["tiles_lost"]), (BESIDE_IT, [])])
def test_a_mirax_slide_is_held_to_the_same_rule(tmp_path, index, codes):
    path = write_mirax(tmp_path / "a.mrxs", PICTURE, missing=[divmod(index, 8)])
    assert codes_of(report_of(path, mpp=0.5)) == codes
