import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from tests.support.encoders import write_tiny_encoder
from tests.support.models import random_tiles, save_small_resnet, save_transformers
from transformers import ViTConfig

from gradepanel.cohorts.patients import fingerprint
from gradepanel.embedding.encoder import Encoder
from gradepanel.errors import EncoderError
from gradepanel.tasks.task import Task
from gradepanel_training import embed
from gradepanel_training.encoders.view import View
from gradepanel_training.errors import TrainingError
from gradepanel_training.finetuning.checkpoint import open_checkpoint
from gradepanel_training.finetuning.patches import training_patches
from gradepanel_training.finetuning.tuning import finetune
from gradepanel_training.ratings.ratings import Ratings, RatingsError

PX = 32
TASK = Task(name="spots", classes=("fine", "coarse"), abstentions=("IND",), unit="patch", tile_px=PX)
VIEW = View(crop=0.75, standardise=True, shallow_stem=True, drop_stages=1, turns=True)
TRAIN = 80


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """Simulated fine and coarse textures. Only the train split has images, so no other can be read."""
    images, random = tmp_path_factory.mktemp("images"), np.random.default_rng(0)
    for case in range(TRAIN):
        cells = 4 if case % 2 else 16
        spots = random.integers(0, 90, (cells, cells, 1)) + np.array([150, 90, 150])
        Image.fromarray(spots.astype(np.uint8)).resize((PX, PX)).save(images / f"c{case}.png")
    answers = np.repeat(np.arange(100)[:, None] % 2, 3, axis=1)
    answers[0], answers[1] = [2, 2, -1], [1, 2, 0]
    ratings = Ratings(
        TASK,
        cases=tuple(f"c{case}" for case in range(100)),
        raters=("A", "B", "C"),
        answers=answers,
        patients=tuple(f"p{case // 2}" for case in range(100)),
        splits=("train",) * TRAIN + ("calibration",) * 10 + ("test",) * 10,
    )
    return ratings, images


@pytest.fixture(scope="module")
def tuned(cohort, tmp_path_factory):
    root = tmp_path_factory.mktemp("tuned")
    save_small_resnet(root / "small")
    epochs = []
    options = {"epochs": 25, "learning_rate": 0.02, **VIEW.model_dump(), "report": epochs.append}
    return finetune(*cohort, str(root / "small"), root / "encoder", **options), root / "encoder", epochs


def test_tuning_learns_and_keeps_its_best_epoch(tuned):
    result, _, epochs = tuned
    said = [float(re.search(r"validation KL ([\d.]+)", line)[1]) for line in epochs if "Epoch" in line]
    assert round(result.best.validation_kl, 3) == min(said) < result.prior_kl / 2


def test_labels_are_shares_of_the_votes_for_classes_and_validation_is_by_patient(cohort):
    patches = training_patches(*cohort, seed=0)
    assert (patches.ungraded, patches.seen.cases[0]) == (1, "c1")
    np.testing.assert_array_equal(patches.targets[:2], [[0.5, 0.5], [1, 0]])
    patients = np.array(patches.seen.patients)
    assert patches.held_out.any()
    assert not set(patients[patches.held_out]) & set(patients[~patches.held_out])


def test_the_record_of_what_was_seen_travels_to_the_bags(cohort, tuned, tmp_path):
    embed([cohort[1] / "c1.png"], TASK, str(tuned[1]), tmp_path)
    assert json.loads((tmp_path / "encoder" / "tuned_on.json").read_text()) == {
        "cases": sorted(fingerprint(f"c{case}") for case in range(1, TRAIN)),
        "patients": sorted(fingerprint(f"p{patient}") for patient in range(TRAIN // 2)),
    }


def test_the_graph_holds_the_crop_the_standardising_and_the_turns(tuned):
    encoder, tiles = Encoder(tuned[1], "cpu"), random_tiles(2, PX) // 2
    assert encoder.spec.stain == "normalised"
    encoder.spec = encoder.spec.model_copy(update={"stain": "raw"})  # The graph alone.
    framed = np.pad(tiles[:, 4:-4, 4:-4], [(0, 0), (4, 4), (4, 4), (0, 0)])
    features = encoder.embed(tiles)
    for same in (framed, tiles + 60, np.rot90(tiles, axes=(1, 2))):
        np.testing.assert_allclose(encoder.embed(same), features, atol=1e-4)
    assert not np.allclose(features[0], features[1], atol=1e-3)
    assert encoder.spec.pooling == (
        "central 24 px, each image standardised, shallow stem, mean of stage 4 of 5, four turns averaged"
    )


def assert_reopens_as_exported(folder, tiles):
    encoder, network = Encoder(folder, "cpu"), open_checkpoint(str(folder), PX, View()).network.eval()
    reopened = network(torch.from_numpy(encoder.graph_input(tiles))).detach()
    np.testing.assert_allclose(reopened, encoder.embed(tiles), atol=1e-4)


def test_further_tuning_starts_from_the_tuned_weights_and_adds_to_the_record(cohort, tuned, tmp_path):
    first, folder, _ = tuned
    tiles = random_tiles(2, PX)
    assert_reopens_as_exported(folder, tiles)

    others = replace(cohort[0], patients=tuple(f"other {name}" for name in cohort[0].patients))
    second = finetune(others, cohort[1], str(folder), tmp_path / "again", epochs=1)

    assert finetune(others, cohort[1], str(folder), tmp_path / "again", epochs=1).spec == second.spec
    assert len(json.loads((tmp_path / "again" / "tuned_on.json").read_text())["patients"]) == TRAIN
    assert second.spec.pooling == first.spec.pooling
    assert second.spec.weights_sha256 != first.spec.weights_sha256
    with pytest.raises(EncoderError, match="keeps the shape"):
        open_checkpoint(str(folder), PX, View(crop=0.5))


def test_the_light_densenet_gives_240_features(cohort, tmp_path):
    few = cohort[0].subset(np.arange(20))
    finetune(few, cohort[1], "light-densenet", tmp_path / "out", epochs=1)
    assert Encoder(tmp_path / "out", "cpu").embed(random_tiles(1, PX)).shape == (1, 240)
    assert open_checkpoint(str(tmp_path / "out"), PX, View()).origin.base == "light-densenet"


def test_a_transformers_preset_can_be_tuned_and_reopened(cohort, tmp_path):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    save_transformers(tmp_path / "model", ViTConfig(image_size=PX, **sizes), add_pooling_layer=False)
    ratings, said = replace(cohort[0], task=TASK.model_copy(update={"mpp": 1})), []
    finetune(
        ratings, cohort[1], f"phikon:{tmp_path / 'model'}", tmp_path / "out", epochs=1, report=said.append
    )
    assert said[0] == "phikon was trained at 0.5 µm/px, and is tuned for the task's 1."
    assert_reopens_as_exported(tmp_path / "out", random_tiles(2, PX))


def test_mistakes_are_named_before_any_training(cohort, tmp_path):
    ratings, images = cohort
    write_tiny_encoder(tmp_path / "onnx-only", tile_px=PX)
    (damaged := tmp_path / "damaged").mkdir()
    for case in ratings.cases:
        (damaged / f"{case}.png").write_text("not an image")
    slides = replace(ratings, task=TASK.model_copy(update={"unit": "slide"}))
    for arguments, options, message in [
        ((slides, images, "light-densenet"), {}, "grades slides"),
        ((ratings.subset(np.arange(6)), images, "light-densenet"), {}, "8 patients or more"),
        ((ratings, tmp_path, "light-densenet"), {}, "missing for 79"),
        ((ratings, damaged, "light-densenet"), {}, "c1.png"),
        ((ratings, images, str(tmp_path / "onnx-only")), {}, "ONNX can't be tuned"),
        ((ratings, images, "light-densenet"), {"crop": 0.1}, "can't encode images of 4 px"),
        ((ratings, images, "light-densenet"), {"crop": np.nan}, "--crop is a share"),
    ]:
        with pytest.raises((RatingsError, EncoderError), match=message):
            finetune(*arguments, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
    with pytest.raises(EncoderError, match="holds other things"):
        finetune(ratings, images, "light-densenet", images)


def test_a_table_with_too_few_to_calibrate_is_refused_before_the_first_epoch(cohort, tmp_path):
    ratings, images = cohort[0].subset(np.arange(TRAIN)), cohort[1]
    short, enough = (
        replace(ratings, splits=("train",) * (70 - 2 * count) + ("calibration",) * 2 * count + ("test",) * 10)
        for count in (18, 20)
    )
    said = []

    def stop_at_an_epoch(line):
        if line.startswith("Epoch"):
            raise InterruptedError
        said.append(line)

    def tune(table, **options):
        finetune(table, images, "light-densenet", tmp_path / "out", report=stop_at_an_epoch, **options)

    with pytest.raises(TrainingError, match=r"takes 20 new patients, and it has 18.*--encoder-only"):
        tune(short)
    for table, options in ((enough, {}), (short, {"encoder_only": True})):
        with pytest.raises(InterruptedError):
            tune(table, **options)
    assert said == []
    with pytest.raises(InterruptedError):
        tune(replace(ratings, splits=None))
    assert "`train` will refuse this table" in said[0]
