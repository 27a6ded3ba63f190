"""A folder of bags, which holds one recipe and that recipe's encoder."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import get_args

from gradepanel.bags.bag import READER_VERSION
from gradepanel.bags.storage import read_bag, read_bag_header
from gradepanel.bundles.manifest import ENCODER
from gradepanel.bundles.map_model import MapModel
from gradepanel.bundles.tile_choice import TILE_MAP, choice_by, choice_in, load_chooser
from gradepanel.bundles.writer import copy_map
from gradepanel.cohorts.patients import TRAINED_ON
from gradepanel.embedding.device import Device, card_of
from gradepanel.embedding.encoder import read_encoder_spec
from gradepanel.errors import BagError, DeviceError, EncoderError
from gradepanel.files import partial_folder
from gradepanel.recipe import Colour, EncoderSpec, ForeignRecipe, Precision, Recipe, stain_for
from gradepanel.slides.formats.kinds import slide_name
from gradepanel.tasks.task import Task
from gradepanel.values import Pixels
from gradepanel_training.encoders.export import export_encoder, view_of
from gradepanel_training.encoders.native_scale import require_native_scale
from gradepanel_training.encoders.presets import preset_named
from gradepanel_training.encoders.sources import (
    exported_folder,
    find_files,
    hub_name,
    preset_of,
    split_declaration,
)
from gradepanel_training.encoders.view import View


def ensure_recipe(
    out: Path,
    task: Task,
    encoder: str,
    *,
    precision: Precision | None,
    colour: Colour,
    native_scale: bool,
    device: Device,
    sample: Callable[[Recipe], Pixels],
    tiles_from: MapModel | None = None,
    view: View,
) -> Recipe:
    """Return the recipe of `out`, whose encoder is made if it isn't there yet. Another recipe is refused.

    `sample` gives tiles of the whole cohort, and is called only if the encoder must change its precision.
    """
    folder, precision = out / ENCODER, precision_of(encoder, precision, device)
    task_mpp, source = task.tile_mpp if native_scale else None, exported_folder(encoder)
    chooser = tiles_from or (load_chooser(source) if source else None)
    choice = choice_by(chooser.manifest) if chooser else None
    if chooser and task.unit == "patch":
        raise EncoderError(
            f"The map {chooser.name} chooses among a slide's tiles, and {task.name} grades patches."
        )
    if not folder.exists():
        with partial_folder(out) as workshop:
            draft = workshop / ENCODER
            spec = export_encoder(encoder, draft, task.tile_px, stain_for(task), task_mpp, view)
            if precision != "fp32" and spec.precision == "fp32" and not folder.exists():
                from gradepanel_training.encoders.precision.conversion import convert_encoder

                spec = convert_encoder(draft, precision, sample(Recipe.for_task(task, spec, colour)), device)
            if chooser:
                _add_chooser(chooser, draft / TILE_MAP, Recipe.for_task(task, spec, colour))
            # Bags that have appeared meanwhile are another shard's, whose calibration is the one that counts.
            if (found := _first_recipe(out.glob("*.h5"))) and not folder.exists():
                _require_same(found, Recipe.for_task(task, spec, colour, choice), out)
            # Shards need no lock: no folder is renamed over a full one, so the first export stays.
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():
                    raise
    recipe = Recipe.for_task(task, spec := read_encoder_spec(folder), colour, choice_in(folder))
    tile_px = spec.tile_px // spec.subtiles
    if (tile_px, spec.precision) != (task.tile_px, precision) or not _is_export_of(encoder, spec):
        raise _mixed(
            out,
            f"{spec.name} in {spec.precision}, {tile_px} px",
            f"{encoder} in {precision}, {task.tile_px} px",
        )
    if view_of(spec) != view and (view != View() or not source):
        raise _mixed(out, f"{recipe}, pooled as {spec.pooling}", "this --drop-stages and --turns")
    if recipe.tile_choice != choice:
        raise _mixed(
            out, recipe, f"tiles chosen by {choice.name} {choice.version}" if choice else "all tiles"
        )
    require_native_scale(spec, task_mpp)
    if spec.subtiles > 1 and not native_scale and not source:
        raise _mixed(out, recipe, f"{encoder} at the task's scale")
    if spec.stain == "normalised" and not task.normalise_stain:
        raise EncoderError(
            f"The encoder in {folder} makes every tile look like H&E, and the task {task.name} forbids that. "
            "Embed into another folder, and give the model that the encoder was made from."
        )
    # One bag speaks for the folder, since every run before this one was checked in the same way.
    if found := _first_recipe(out.glob("*.h5")):
        _require_same(found, recipe, out)
    return recipe


def _add_chooser(chooser: MapModel, folder: Path, recipe: Recipe) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    copy_map(chooser, folder, recipe)
    # A map of disease has learnt its patients' diagnoses, who may then judge no model. Epithelium has not.
    if chooser.task.first_is_healthy and (chooser.folder / TRAINED_ON).is_file():
        shutil.copyfile(chooser.folder / TRAINED_ON, folder / TRAINED_ON)


def bag_path(out: Path, slide: Path) -> Path:
    return out / f"{slide_name(slide)}.h5"


def is_current(path: Path, recipe: Recipe, source: str) -> bool:
    """Return whether `path` is a sound bag of the slide as it is now."""
    if not path.is_file():
        return False
    try:
        bag = read_bag(path)
    except BagError:
        return False
    if bag.recipe.key != recipe.key:
        raise _mixed(path.parent, bag.recipe, recipe)
    return bag.source == source and (recipe.unit == "patch" or bag.reader_version >= READER_VERSION)


def set_bag_aside(path: Path) -> bool:
    """Take an outdated bag out of training's sight without losing it. Returns whether there was one."""
    if not path.is_file():
        return False
    path.replace(_stale(path))
    return True


def restore_bag(path: Path, recipe: Recipe, source: str) -> bool:
    """Undo `set_bag_aside` if that bag is current again, as after a mistyped option or an unmounted disk."""
    if not is_current(_stale(path), recipe, source):
        return False
    _stale(path).replace(path)
    return True


def _stale(path: Path) -> Path:
    return path.with_name(f"{path.name}.stale")


def _is_export_of(encoder: str, spec: EncoderSpec) -> bool:
    """Return whether the encoder is an export of this one, by name where that will do, so that a rerun needs
    no network.
    """
    if folder := exported_folder(encoder):
        given = read_encoder_spec(folder)
        if given.precision == "fp32":
            spec = spec.model_copy(update={"precision": "fp32", "calibration_sha256": None})
        return given.deciding == spec.deciding
    declared, model = split_declaration(encoder)
    if declared and preset_named(declared) != preset_of(spec.name):
        return False
    return hub_name(model) == spec.name or find_files(model).weights_sha256() == spec.weights_sha256


def precision_of(encoder: str, asked: Precision | None, device: Device) -> Precision:
    if asked not in (None, *get_args(Precision)):
        raise EncoderError(f"There is no precision {asked!r}. Choose fp32, int8 or fp16.")
    own = read_encoder_spec(folder).precision if (folder := exported_folder(encoder)) else "fp32"
    if own != "fp32" and asked not in (None, own):
        raise EncoderError(
            f"{encoder} is {own}, so it can't become {asked}. Give the model that it was made from."
        )
    if (asked or own) == "int8" and card_of(device) is not None:
        raise DeviceError("int8 runs on the CPU only. On a GPU, use --precision fp16.")
    return asked or own


def _require_same(found: Recipe | ForeignRecipe, recipe: Recipe, out: Path) -> None:
    if found.key != recipe.key:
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
