"""A study's tuning, which is skipped while its encoder comes from the same inputs."""

from dataclasses import dataclass
from pathlib import Path

from gradepanel.embedding.device import Device
from gradepanel.embedding.encoder import read_encoder_spec
from gradepanel.recipe import stain_for
from gradepanel_training.digests import digest_of
from gradepanel_training.encoders.sources import LIGHT_DENSENET, exported_folder, find_source
from gradepanel_training.encoders.view import View
from gradepanel_training.exposure import Exposure
from gradepanel_training.finetuning.checkpoint import FOLDER
from gradepanel_training.finetuning.tuning import finetune, prepare_tuning
from gradepanel_training.progress import Report
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.studies.study import TuningStep

_STAMP = Path(FOLDER, "inputs.sha256")
"""The stamp lies in the encoder's folder, so that it goes when anything else replaces that."""


@dataclass(frozen=True, eq=False)
class PlannedTuning:
    step: TuningStep
    ratings: Ratings
    seed: int
    tuned_on: Exposure
    """Whom the encoder will have seen."""
    inputs: str

    @property
    def is_done(self) -> bool:
        stamp = self.step.out / _STAMP
        return stamp.is_file() and stamp.read_bytes() == self.inputs.encode()

    def run(self, device: Device, report: Report) -> None:
        if self.is_done:
            report(f"{self.step.out} is already tuned on these patches, with these settings.")
            return
        # The study has been checked whole, which `finetune` alone could only guess at.
        summary = finetune(
            self.ratings, **dict(self.step), seed=self.seed, encoder_only=True, device=device, report=report
        )
        report(f"{self.step.out}: {summary}")
        (self.step.out / _STAMP).write_bytes(self.inputs.encode())


def plan_tuning(step: TuningStep, ratings: Ratings, seed: int) -> PlannedTuning:
    """Plan the tuning, and raise whatever `finetune` would before its first epoch, but for an image that
    can't be decoded.
    """
    view, task = View(**step.model_dump(include=set(View.model_fields))), ratings.task
    patches, checkpoint = prepare_tuning(
        ratings, step.images, step.encoder, step.out, view, seed, step.epochs, step.learning_rate
    )
    tuned_on = checkpoint.tuned_on | Exposure.of(patches.seen)
    inputs = digest_of(
        [patches.paths, patches.targets, patches.held_out, tuned_on],
        [task.tile_px, task.tile_mpp, stain_for(task), seed],
        [_weights_of(step.encoder), step.model_dump_json(exclude={"images", "encoder", "out"})],
    )
    return PlannedTuning(step, ratings, seed, tuned_on, inputs)


def _weights_of(encoder: str) -> str:
    if folder := exported_folder(encoder):
        return read_encoder_spec(folder).weights_sha256
    return (
        LIGHT_DENSENET if encoder.lower() == LIGHT_DENSENET else find_source(encoder).files.weights_sha256()
    )
