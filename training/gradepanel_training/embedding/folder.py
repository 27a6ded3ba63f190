"""A folder of bags, which holds one recipe and that recipe's encoder."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from gradepanel.bags.storage import read_bag, read_bag_header
from gradepanel.embedding.encoder import read_encoder_spec
from gradepanel.errors import BagError
from gradepanel.recipe import EncoderSpec, ForeignRecipe, Recipe
from gradepanel.tasks.task import Task
from gradepanel_training.encoders.export import export_encoder
from gradepanel_training.encoders.sources import exported_folder, find_source, hub_name

ENCODER_FOLDER = "encoder"


def settle_recipe(out: Path, task: Task, encoder: str) -> Recipe:
    """The recipe of `out`, whose encoder is exported if it isn't there yet. Another recipe is refused."""
    folder = out / ENCODER_FOLDER
    if not folder.exists():
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as workshop:
            draft = Path(workshop) / ENCODER_FOLDER
            _require_bags_follow(Recipe.for_task(task, export_encoder(encoder, draft, task.tile_px)), out)
            # Shards need no lock: no folder is renamed over a full one, so the first export stays.
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():
                    raise
    recipe = Recipe.for_task(task, read_encoder_spec(folder))
    if recipe.encoder.tile_px != task.tile_px or not _is_export_of(encoder, recipe.encoder):
        raise _mixed(
            out, f"{recipe.encoder.name}, {recipe.encoder.tile_px} px", f"{encoder}, {task.tile_px} px"
        )
    _require_bags_follow(recipe, out)
    return recipe


def bag_path(out: Path, slide: Path) -> Path:
    return out / f"{slide.stem}.h5"


def is_current(path: Path, recipe: Recipe, source: str) -> bool:
    """Whether `path` is a sound bag of the slide as it is now."""
    if not path.is_file():
        return False
    try:
        bag = read_bag(path)
    except BagError:
        return False
    if bag.recipe.key != recipe.key:
        raise _mixed(path.parent, bag.recipe, recipe)
    return bag.source == source


def set_aside(path: Path) -> bool:
    """Take an outdated bag out of training's sight without losing it. Returns whether there was one."""
    if not path.is_file():
        return False
    path.replace(_stale(path))
    return True


def take_back(path: Path, recipe: Recipe, source: str) -> bool:
    """Undo `set_aside` if that bag is current again, as after a mistyped option or an unmounted disk."""
    if not is_current(_stale(path), recipe, source):
        return False
    _stale(path).replace(path)
    return True


def _stale(path: Path) -> Path:
    return path.with_name(f"{path.name}.stale")


def _is_export_of(encoder: str, spec: EncoderSpec) -> bool:
    """Decided by name where that will do, so that a rerun needs no network."""
    if folder := exported_folder(encoder):
        names = {"name", "licence"}
        return read_encoder_spec(folder).model_dump(exclude=names) == spec.model_dump(exclude=names)
    return hub_name(encoder) == spec.name or find_source(encoder).weights_sha256() == spec.weights_sha256


def _require_bags_follow(recipe: Recipe, out: Path) -> None:
    """One bag speaks for the folder, since every run before this one was checked in the same way."""
    found = _first_recipe(out.glob("*.h5"))
    if found and found.key != recipe.key:
        raise _mixed(out, found, recipe)


def _first_recipe(bags: Iterable[Path]) -> Recipe | ForeignRecipe | None:
    for path in bags:
        try:
            return read_bag_header(path).recipe
        except BagError:
            continue
    return None


def _mixed(out: Path, found: object, wanted: object) -> BagError:
    return BagError(f"{out} is for bags of {found}, not of {wanted}. Embed into another folder.")
