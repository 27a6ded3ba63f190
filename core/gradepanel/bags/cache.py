"""Bags kept on disk, so that a second model or a new head costs no second embedding."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from gradepanel.bags.bag import READER_VERSION, Bag
from gradepanel.bags.storage import read_bag, write_bag
from gradepanel.errors import BagError
from gradepanel.recipe import Recipe

BagSource = Literal["embedded", "reused"]

log = logging.getLogger(__name__)


def load_or_embed(
    path: Path, embed: Callable[[], Bag], needed: Recipe | None = None
) -> tuple[Bag, BagSource]:
    """Return the bag that is kept at `path`. If none there is fit to use, embed one and keep it.

    `needed` is the recipe of a map, whose features the bag or a companion must hold.
    """
    import fcntl  # Windows has none, and can still grade without keeping bags.

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        # Another worker may be embedding this very slide. If it dies, its lock goes with it.
        fcntl.flock(lock, fcntl.LOCK_EX)
        earlier: tuple[Bag, ...] = ()
        if path.exists():
            try:
                bag = read_bag(path)
                # The read error may have passed. Such a bag is kept only for its verdict's evidence.
                is_whole = all(finding.code != "tiles_lost" for finding in bag.findings)
                if is_whole and bag.reader_version >= READER_VERSION:
                    if needed is None or bag.made_by(needed):
                        return bag, "reused"
                    earlier = bag.companions
            except BagError as error:
                log.warning("A kept bag is damaged, and is made again: %s", error)
        bag = embed()
        bag = replace(bag, companions=earlier + bag.companions)  # Other models' maps still need theirs.
        write_bag(bag, path)
        return bag, "embedded"
