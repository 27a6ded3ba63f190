"""From a slide to its bag. Training and serving both come through here."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.embedding.device import usable_cores
from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.threads import map_in_order
from gradepanel.errors import BagError, EncoderError
from gradepanel.recipe import TISSUE_FINDER_VERSION, Recipe
from gradepanel.slides.damage import damage_findings
from gradepanel.slides.focus import FocusMeter
from gradepanel.slides.opening import open_slide
from gradepanel.slides.patches import cut_patch
from gradepanel.slides.regions import RegionError
from gradepanel.slides.tiling import Tiling, tile_slide
from gradepanel.values import Floats


def embed_slide(
    path: Path,
    recipe: Recipe,
    encoder: Encoder,
    *,
    slide_mpp: float | None = None,
    region: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Bag:
    """`path` is a file, or a folder or zip that holds one slide. Raises NotGradable if it yields no bag.

    `progress` is called on the caller's thread with the tiles done and their total. If it raises, work stops.
    """
    if recipe.model_copy(update={"encoder": encoder.spec}).key != recipe.key:
        raise EncoderError(f"The encoder {encoder.spec.name} is not the one of the recipe {recipe}.")
    report = progress or (lambda done, total: None)
    if recipe.unit == "patch":
        if region is not None:
            raise RegionError("A region applies to whole slides, and this task grades patches. Leave it out.")
        patch = cut_patch(path, recipe.encoder.tile_px, recipe.mpp, slide_mpp, recipe.colour)
        features = encoder.embed(patch.pixels[None])
        report(1, 1)
        return Bag(features, np.array([patch.corner], np.int64), recipe, patch.facts, patch.findings)

    if recipe.mpp is None or recipe.tissue_finder != TISSUE_FINDER_VERSION:
        raise BagError(f"This version of gradepanel can't follow the recipe {recipe}. Embed and train again.")
    with open_slide(path) as slide:
        tiling = tile_slide(slide, recipe.encoder.tile_px, recipe.mpp, slide_mpp, region, recipe.colour)
        focus = FocusMeter(tiling)
        features, lost = embed_tiles(replace(tiling, on_read=focus.measure), encoder, usable_cores(), report)
    findings = tiling.findings + damage_findings(lost) + focus.findings
    coords = tiling.coords
    if lost.max() == 1:
        features, coords = features[lost < 1], coords[lost < 1]
    return Bag(features, coords, recipe, tiling.facts.model_copy(update={"tiles": len(coords)}), findings)


def embed_tiles(
    tiling: Tiling, encoder: Encoder, threads: int, progress: Callable[[int, int], None]
) -> tuple[Floats, Floats]:
    """Each tile's features, and the share of it that was lost.

    Each thread reads a batch and then embeds it, so reading overlaps inference with no queue of pixels.
    """
    total = len(tiling.cells)
    features, lost = np.empty((total, encoder.spec.features), np.float32), np.empty(total)

    def embed_batch(start: int) -> int:
        stop = min(start + encoder.batch_size, total)
        tiles = [tiling.read(index) for index in range(start, stop)]
        features[start:stop] = encoder.embed(np.stack([tile.pixels for tile in tiles]))
        lost[start:stop] = [tile.lost for tile in tiles]
        return stop

    progress(0, total)
    # Closed here so that no thread is still reading when the slide is closed.
    with closing(map_in_order(embed_batch, range(0, total, encoder.batch_size), threads)) as finished:
        for done in finished:
            progress(done, total)
    return features, lost
