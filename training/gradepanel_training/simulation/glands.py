"""Prostate epithelium, from folded benign glands to sheets of tumour cells."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gradepanel_training.simulation.layout import Pattern, Site
from gradepanel_training.simulation.section import Points, Section, Stain

_LUMEN = Stain(1, 2)


@dataclass(frozen=True)
class _Cells:
    """How the cells of a lesion look. Every trait moves smoothly with the stage."""

    cytoplasm: Stain
    border: Stain
    radius_um: float
    darkness: float
    nucleolus_um: float

    @classmethod
    def at(cls, site: Site) -> "_Cells":
        stage = site.stage or 0
        rise = float(np.interp(stage, [0.4, 1, 2, 3, 6.6], [0, 0.17, 0.42, 0.6, 1]))
        cytoplasm = Stain(15 + 44 * rise, 33 + 36 * rise)
        border = Stain(cytoplasm.haematoxylin + 20, cytoplasm.eosin + 26)
        return cls(cytoplasm, border, 2.5 + 2.0 * rise, 98 + 38 * rise, min(1.1, 2 * rise) * (stage > 1))

    def place(self, section: Section, centres: Points, headings: Points) -> None:
        section.add_nuclei(centres, self.radius_um * headings, 0.82, self.darkness, self.nucleolus_um)


def draw_gland(section: Section, site: Site, rng: np.random.Generator) -> Points:
    """Paint a gland, and return its outline."""
    return _PAINTERS[site.pattern](section, site, rng)


def ring(
    centre: complex, radius: float, rng: np.random.Generator, points: int = 28, squash: float = 0.22
) -> Points:
    """Return a lopsided oval that about fits the circle."""
    angles = np.arange(points) * (2 * np.pi / points)
    flattening, turn, *phases = rng.random(4).tolist()
    lumps = 1 + 0.06 * np.cos(3 * angles + 7 * phases[0]) + 0.03 * np.cos(5 * angles + 7 * phases[1])
    oval = 1.05 * np.cos(angles) + 1j * (1 - squash * (0.3 + flattening)) * np.sin(angles)
    return np.asarray(centre + radius * np.exp(7j * turn) * lumps * oval)


def _benign(section: Section, site: Site, rng: np.random.Generator) -> Points:
    """Draw tall pale cells on a layer of flat basal ones, folded into a wide lumen."""
    cells = _Cells.at(site)
    smooth = ring(0, site.radius, rng, points=180, squash=0.3)
    angles = np.linspace(0, 2 * np.pi, len(smooth), endpoint=False)
    folds = max(3, round(site.radius / 14))
    wave = folds * angles + 1.3 * np.sin(2 * angles + rng.uniform(0, 7))
    depth = 0.27 + 0.15 * np.sin(3 * angles + rng.uniform(0, 7))
    fold = depth * (0.5 + 0.5 * np.cos(wave)) ** 2
    base = site.centre + smooth * (1 - 0.85 * fold)
    feet, inward = _along(base, 5.6, rng)
    section.fill([base], cells.cytoplasm)
    section.stroke(np.column_stack([feet + 2.8j * inward, feet + (19 + 2.8j) * inward]), cells.border)
    # Cutting the lumen as what lies a cell's height from the base rounds the tips of the folds.
    rays = site.centre + smooth[:, None] * np.linspace(0, 1, 36)
    lined = abs(rays[:, :, None].astype(np.complex64) - base[::3].astype(np.complex64)).min(axis=2) < 18
    apex = rays[np.arange(len(rays)), lined.argmax(axis=1)]
    apex = (np.roll(apex, 1) + apex + np.roll(apex, -1)) / 3
    section.fill([apex], _LUMEN)
    section.stroke(apex[None], cells.border)
    cells.place(section, feet + inward * rng.uniform(6, 9.5, len(feet)), inward)
    _basal_cells(section, base, 1, rng)
    if site.radius > 80 and rng.random() < 0.3:
        amylaceous = ring(0, 0.6 * float(abs(apex - site.centre).min()), rng)
        for layer in range(5):
            section.fill([site.centre + amylaceous * (1 - layer / 5)], Stain(14, 92 + 24 * (layer % 2)))
    return np.asarray(base)


def _small(section: Section, site: Site, rng: np.random.Generator) -> Points:
    """Draw Gleason pattern 3: one layer of cells around a rigid lumen. A mimic keeps its basal cells."""
    cells, stage = _Cells.at(site), site.stage or 0
    base = ring(site.centre, site.radius, rng)
    feet, inward = _along(base, 2.2 * cells.radius_um, rng)
    section.fill([base], cells.cytoplasm)
    section.stroke(np.column_stack([feet + 3j * inward, feet + (12 + 2j) * inward]), cells.border)
    lumen = site.centre + (base - site.centre) * max(0.2, 1 - (12.5 + 1.6 * stage) / site.radius)
    section.fill([lumen], Stain(10, 55) if rng.random() < 0.12 else _LUMEN)
    cells.place(section, feet + inward * (cells.radius_um + rng.uniform(0.9, 3.2, len(feet))), inward)
    if stage < 1.3:
        _basal_cells(section, base, 1.3 - stage, rng)
    return base


def _cribriform(section: Section, site: Site, rng: np.random.Generator) -> Points:
    """Draw Gleason pattern 4: glands fused into a sieve, whose holes close up as the stage rises."""
    cells = _Cells.at(site)
    base = ring(site.centre, site.radius, rng, points=48, squash=0.15)
    section.fill([base], cells.cytoplasm)
    holes = _lattice(site.centre, 0.85 * site.radius - 15, 25, 0.1, rng)
    radii = rng.uniform(0.6, 1.15, len(holes)) * max(4, 12 - 1.1 * (site.stage or 0))
    section.fill([ring(hole, radius, rng, 14) for hole, radius in zip(holes, radii, strict=True)], _LUMEN)
    feet, inward = _along(base, 2.3 * cells.radius_um, rng)
    cells.place(section, feet + inward * (cells.radius_um + 1), inward)
    inner = _lattice(site.centre, 0.9 * site.radius - 8, 2.4 * cells.radius_um, 0.17, rng)
    inner = inner[(abs(inner[:, None] - holes) > radii + 0.8 * cells.radius_um).all(axis=1)]
    cells.place(section, inner, np.exp(7j * rng.random(len(inner))))
    return base


def _sheet(section: Section, site: Site, rng: np.random.Generator) -> Points:
    """Draw Gleason pattern 5: no lumens, and single cells that stray from the edge."""
    cells = _Cells.at(site)
    base = ring(0, 0.85 * site.radius, rng, points=40, squash=0.1) * rng.uniform(0.9, 1.1, 40)
    section.fill([site.centre + base], cells.cytoplasm)
    packed = _lattice(site.centre, 0.78 * site.radius, 2.5 * cells.radius_um, 0.2, rng)
    strays = site.centre + base[::4] * rng.uniform(1.1, 1.4, 10)
    section.fill(list(strays[:, None] + ring(0, 1.7 * cells.radius_um, rng, 10)), cells.cytoplasm)
    centres = np.concatenate([packed, strays])
    cells.place(section, centres, np.exp(rng.normal(0, 0.13, len(centres)) + 7j * rng.random(len(centres))))
    return site.centre + base


def _basal_cells(section: Section, base: Points, share: float, rng: np.random.Generator) -> None:
    feet, inward = _along(base, 9, rng)
    kept = rng.random(len(feet)) < 0.9 * share
    section.add_nuclei((feet + inward)[kept], 3.3j * inward[kept], roundness=0.42, darkness=150)


def _along(outline: Points, spacing: float, rng: np.random.Generator) -> tuple[Points, Points]:
    """Return nearly evenly spaced points on an outline, and the unit steps inward from them."""
    sides = np.diff(outline, append=outline[0])
    ends = np.cumsum(abs(sides))
    count = max(3, round(ends[-1] / spacing))
    distances = (np.arange(count) + rng.uniform(0.25, 0.75, count)) * ends[-1] / count
    side = np.searchsorted(ends, distances)
    forward = sides[side] / abs(sides[side])
    return outline[side] + sides[side] - forward * (ends[side] - distances), 1j * forward


def _lattice(
    centre: complex, radius: float, spacing: float, jitter: float, rng: np.random.Generator
) -> Points:
    """Return a shaken honeycomb of points within a circle."""
    steps = np.arange(-int(1.2 * radius / spacing) - 1, int(1.2 * radius / spacing) + 2)
    grid = (steps[:, None] + steps * np.exp(1j * np.pi / 3)).ravel() + rng.uniform(0, 0.5)
    grid = grid[abs(grid) * spacing <= radius]
    shaken = grid + rng.normal(0, jitter, (len(grid), 2)) @ (1, 1j)
    return np.asarray(centre + spacing * np.exp(7j * rng.random()) * shaken)


_PAINTERS: dict[Pattern, Callable[[Section, Site, np.random.Generator], Points]] = {
    "benign": _benign,
    "small": _small,
    "cribriform": _cribriform,
    "sheet": _sheet,
}
