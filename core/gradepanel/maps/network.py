"""The network that maps a tile. One perceptron finds disease, and another says which it would be."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from gradepanel.maps.tile_map import TileMap
from gradepanel.tasks.disease import grade_groups
from gradepanel.tasks.task import Task
from gradepanel.values import Floats

MAP = "map.npz"
TILES_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Perceptrons:
    """One for each of D fold models: F features → H hidden units → outputs, which are averaged."""

    hidden_weights: Floats
    """D × F × H"""
    hidden_biases: Floats
    """D × 1 × H"""
    weights: Floats
    """D × H × outputs"""
    biases: Floats
    """D × 1 × outputs"""

    def __call__(self, tiles: Floats) -> Floats:
        return np.asarray(self.each(tiles).mean(axis=0, dtype=np.float64))

    def each(self, tiles: Floats) -> Floats:
        """Return D × tiles × outputs."""
        return np.maximum(tiles @ self.hidden_weights + self.hidden_biases, 0) @ self.weights + self.biases

    def of_fold(self, fold: int) -> "Perceptrons":
        return Perceptrons(*(values[fold : fold + 1] for values in vars(self).values()))


@dataclass(frozen=True, eq=False)
class MapNetwork:
    centre: Floats
    scale: Floats
    """These two standardise the features."""
    disease: Perceptrons
    """The log-odds of each of the task's `grade_groups`, of which the highest counts as those of disease.

    It is held too tightly to tell grades apart, but learning them keeps it alert to faint disease.
    """
    grade: Perceptrons
    """A logit for each class after the first, given disease."""

    def map(self, features: Floats, task: Task) -> TileMap:
        parts = np.array_split(features, 1 + len(features) // TILES_AT_ONCE)
        diseased = np.concatenate([self._diseased((part - self.centre) / self.scale) for part in parts])
        return TileMap(diseased.sum(axis=1), diseased @ grade_groups(task)[:, 1:].T)

    def of_fold(self, fold: int) -> "MapNetwork":
        return replace(self, disease=self.disease.of_fold(fold), grade=self.grade.of_fold(fold))

    def _diseased(self, tiles: Floats) -> Floats:
        """Return the probability of each class after the first, as tiles × those classes."""
        logits = self.grade(tiles)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chance = 1 / (1 + np.exp(-self.disease(tiles).max(axis=1, keepdims=True).clip(-30, 30)))
        return np.asarray(chance * odds / odds.sum(axis=1, keepdims=True))


def write_map_network(network: MapNetwork, folder: Path) -> None:
    arrays = {"centre": network.centre, "scale": network.scale}
    for part in ("disease", "grade"):
        arrays |= {f"{part}_{name}": values for name, values in vars(getattr(network, part)).items()}
    np.savez(folder / MAP, allow_pickle=False, **arrays)


def read_map_network(folder: Path) -> MapNetwork:
    with np.load(folder / MAP) as stored:
        disease, grade = (
            Perceptrons(*(stored[f"{part}_{field.name}"] for field in fields(Perceptrons)))
            for part in ("disease", "grade")
        )
        return MapNetwork(stored["centre"], stored["scale"], disease, grade)
