from dataclasses import replace

import h5py
import numpy as np
import pytest
from tests.support.bundles import editing_bag, random_bag

from gradepanel.bags.bag import pool_bags
from gradepanel.bags.storage import read_bag, read_bag_header, read_tiles, write_bag
from gradepanel.errors import BagError
from gradepanel.reasons import Place, Reason
from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation.bags import simulated_recipe

RECIPE = simulated_recipe(load_task("isup"), 8)
BLUR = Reason(code="out_of_focus", message="Blurred.", value=0.4, threshold=0.1)
FEATURES, COORDS = np.arange(12, dtype=np.float16).reshape(3, 4), np.arange(6).reshape(3, 2)


def test_a_bag_comes_back_whole(tmp_path):
    bag = random_bag(RECIPE, findings=(BLUR,))
    write_bag(bag, tmp_path / "a.h5")
    read = read_bag(tmp_path / "a.h5")
    assert np.array_equal(read.features, bag.features)
    assert np.array_equal(read.coords, bag.coords)
    assert (read.recipe, read.slide, read.findings) == (RECIPE, bag.slide, (BLUR,))
    assert np.array_equal(read_tiles(tmp_path / "a.h5", np.array([1, 7])), bag.features[[1, 7]])
    assert [path.name for path in tmp_path.iterdir()] == ["a.h5"]


def write_foreign(path, tool, encoder="uni_v1", size=256):
    with h5py.File(path, "w") as file:
        file["feats" if tool == "STAMP" else "features"], file["coords"] = FEATURES, COORDS
        if tool == "TRIDENT":
            file["features"].attrs["encoder"] = encoder
            file["coords"].attrs.update(patch_size=size, target_magnification=20)
        if tool == "STAMP":
            file.attrs.update(extractor=encoder, unit="um", tile_size_um=float(size), tile_size_px=224)
    return read_bag(path)


@pytest.mark.parametrize(("tool", "encoder"), [("TRIDENT", "uni_v1"), ("STAMP", "uni_v1"), ("CLAM", None)])
def test_other_tools_bags_are_read(tmp_path, tool, encoder):
    bag = write_foreign(tmp_path / "a.h5", tool)
    assert bag.features.dtype == np.float32
    assert np.array_equal(bag.features, FEATURES)
    assert (bag.recipe.tool, bag.recipe.encoder, bag.slide.tiles) == (tool, encoder, 3)


@pytest.mark.parametrize("tool", ["TRIDENT", "STAMP"])
@pytest.mark.parametrize("change", [{"encoder": "virchow2"}, {"size": 512}])
def test_bags_that_another_tool_made_in_two_ways_do_not_pool(tmp_path, tool, change):
    with pytest.raises(BagError, match="two ways"):
        pool_bags([write_foreign(tmp_path / "a.h5", tool), write_foreign(tmp_path / "b.h5", tool, **change)])


@pytest.mark.parametrize("name", ["features", "feats"])
@pytest.mark.parametrize("coords", [COORDS, COORDS[None]], ids=["plain", "batched"])
def test_a_bag_saved_as_a_batch_of_one_is_read_like_its_twin(tmp_path, name, coords):
    twin = write_foreign(tmp_path / "twin.h5", "CLAM")
    with h5py.File(path := tmp_path / "batch.h5", "w") as file:
        file.update({name: FEATURES[None], "coords": coords})
    bag, header = read_bag(path), read_bag_header(path)
    assert np.array_equal(bag.features, FEATURES)
    assert np.array_equal(bag.coords, COORDS)
    assert (header.features, header.recipe.features, header.slide.tiles) == (4, 4, 3)
    assert name == "feats" or bag.recipe.key == twin.recipe.key
    for rows in ([1], [0, 2], [0, 1, 2]):
        assert np.array_equal(read_tiles(path, np.array(rows)), FEATURES[rows])


def test_no_bags_make_no_case():
    with pytest.raises(BagError, match="at least one"):
        pool_bags([])


def test_pooling_keeps_every_tile_and_finding():
    pooled = pool_bags([random_bag(RECIPE, tiles=3), random_bag(RECIPE, tiles=5, findings=(BLUR,))])
    assert (len(pooled.features), pooled.slide.tiles, pooled.findings) == (8, 8, (BLUR,))


def test_a_finding_keeps_its_slide_however_often_its_bag_is_pooled():
    plain = random_bag(RECIPE)
    blurred = random_bag(RECIPE, findings=(BLUR.model_copy(update={"place": Place(slide=0, x=5, y=6)}),))
    (finding,) = pool_bags([pool_bags([plain, plain]), pool_bags([plain, blurred])]).findings
    assert (finding.place, finding.message) == (Place(slide=3, x=5, y=6), "Slide 4: Blurred.")


@pytest.mark.parametrize(
    ("datasets", "cause"),
    [
        ({"coords": COORDS}, "no 'features'"),
        ({"features": np.zeros((0, 4))}, "shape"),
        ({"features": np.zeros((2, 3, 4))}, "shape"),
        ({"features": np.zeros((1, 1, 3, 4))}, "shape"),
        ({"features": FEATURES[None], "coords": COORDS[None, :2]}, "3 tiles"),
        ({"features": FEATURES * np.nan}, "NaN"),
        ({"features": FEATURES, "coords": COORDS[:2]}, "3 tiles"),
    ],
)
def test_a_bad_bag_is_named_with_its_fault(tmp_path, datasets, cause):
    with h5py.File(tmp_path / "bad.h5", "w") as file:
        file.update(datasets)
    with pytest.raises(BagError, match=rf"bad\.h5.*{cause}"):
        read_bag(tmp_path / "bad.h5")


def test_a_bag_past_the_limit_is_refused_before_it_is_read(tmp_path):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("features", (10**9, 1024), "f4", chunks=(64, 1024))
    with pytest.raises(BagError, match="more than"):
        read_bag(tmp_path / "huge.h5")


@pytest.mark.parametrize(
    ("attributes", "mend"),
    [
        ({"gradepanel_format": 2}, "Upgrade"),
        ({"slide": '{"folded_mm2": 1}'}, "Upgrade"),
        ({"recipe": RECIPE.model_dump_json().replace('"raw"', '"macenko"')}, "Upgrade"),
        ({"gradepanel_format": "one"}, "Embed its slide again"),
        ({"slide": "{"}, "Embed its slide again"),
        ({"recipe": simulated_recipe(load_task("isup"), 9).model_dump_json()}, "8 features.* gives 9"),
    ],
    ids=range(6),
)
def test_a_bag_from_a_newer_release_is_told_from_a_damaged_one(tmp_path, attributes, mend):
    write_bag(random_bag(RECIPE), tmp_path / "a.h5")
    with editing_bag(tmp_path / "a.h5") as file:
        file.attrs.update(attributes)
    with pytest.raises(BagError, match=mend):
        read_bag(tmp_path / "a.h5")


def test_no_damage_to_a_bag_passes_for_a_verified_bag(tmp_path):
    write_bag(random_bag(RECIPE, tiles=400, findings=(BLUR,)), path := tmp_path / "a.h5")
    sound, refused = path.read_bytes(), 0
    zeroed = [sound[:at] + bytes(4096) + sound[at + 4096 :] for at in range(0, len(sound), 512)]
    flipped = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in range(0, len(sound), 97)]
    for content in (*zeroed, *flipped, sound[:-1], b""):
        path.write_bytes(content)
        try:
            assert read_bag(path).reader_version == 1, "only the checksum itself was hit"
        except BagError:
            refused += 1
    assert refused == len(zeroed) + len(flipped) + 1


def test_bags_pool_whatever_their_encoder_is_called():
    renamed = RECIPE.model_copy(update={"encoder": RECIPE.encoder.model_copy(update={"name": "other"})})
    assert len(pool_bags([random_bag(RECIPE), replace(random_bag(RECIPE), recipe=renamed)]).features) == 24
