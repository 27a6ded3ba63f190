"""Bags kept on disk, so that a second model or a new head costs no second embedding."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from gradepanel.bags.bag import READER_VERSION, Bag
from gradepanel.bags.storage import read_bag, write_bag
from gradepanel.errors import BagError

BagSource = Literal["embedded", "reused"]

log = logging.getLogger(__name__)


def load_or_embed(path: Path, embed: Callable[[], Bag]) -> tuple[Bag, BagSource]:
    """Return the bag that is kept at `path`. If none there is fit to use, embed one and keep it."""
    import fcntl  # Windows has none, and can still grade without keeping bags.

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        # Another worker may be embedding this very slide. If it dies, its lock goes with it.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if path.exists():
            try:
                bag = read_bag(path)
                # The read error may have passed. Such a bag is kept only for its verdict's evidence.
                is_whole = all(finding.code != "tiles_lost" for finding in bag.findings)
                if is_whole and bag.reader_version >= READER_VERSION:
                    return bag, "reused"
            except BagError as error:
                log.warning("A kept bag is damaged, and is made again: %s", error)
        bag = embed()
        write_bag(bag, path)
        return bag, "embedded"
