import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.bundles import random_bag, write_tiny_bundle

from gradepanel import read_bag
from gradepanel.bags.cache import load_or_embed
from gradepanel.reasons import Reason


def test_workers_that_want_one_bag_at_once_embed_it_once(tmp_path):
    bag = random_bag(write_tiny_bundle(tmp_path / "bundle").recipe)

    def embed_slowly():
        time.sleep(0.2)
        return bag

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: load_or_embed(tmp_path / "bag.h5", embed_slowly), range(3)))
    assert sorted(source for _, source in results) == ["embedded", "reused", "reused"]
    assert all((got.features == bag.features).all() for got, _ in results)


def test_a_bag_with_lost_tiles_is_made_again(tmp_path):
    recipe, path = write_tiny_bundle(tmp_path / "bundle").recipe, tmp_path / "bag.h5"
    load_or_embed(path, lambda: random_bag(recipe, findings=(Reason(code="tiles_lost", message="Lost."),)))
    results = [load_or_embed(path, lambda: random_bag(recipe)) for _ in range(2)]
    assert [(bag.findings, source) for bag, source in results] == [((), "embedded"), ((), "reused")]


def test_a_bag_that_the_first_release_kept_is_made_again(tmp_path):
    path = shutil.copy(Path(__file__).parents[2] / "release/format-1/bag.h5", tmp_path / "bag.h5")
    recipe = read_bag(path).recipe
    sources = [load_or_embed(path, lambda: random_bag(recipe))[1] for _ in range(2)]
    assert sources == ["embedded", "reused"]
