"""Fibromuscular stroma that flows around the glands, with its nuclei, vessels and inflammation."""

from functools import cache

import cv2
import numpy as np

from gradepanel.values import Floats, Pixels
from gradepanel_training.simulation.glands import ring
from gradepanel_training.simulation.layout import Site, scatter
from gradepanel_training.simulation.section import Points, Section, Stain, smooth_noise
from gradepanel_training.simulation.streams import Stream, world_rng

_FLOW_UM = 6.0
_FIBRE_UM = 0.5
_FIBRES_PX = 1024


def draw_stroma(section: Section, sites: list[Site], inflammation: float, rng: np.random.Generator) -> None:
    along, across = _flow(section, sites, rng)
    height, width = section.stains.shape[:2]
    maps = [cv2.resize((field / _FIBRE_UM).astype(np.float32), (width, height)) for field in (along, across)]
    cv2.remap(_fibres(), maps[0], maps[1], cv2.INTER_LINEAR, section.stains, cv2.BORDER_WRAP)

    spindles = _between(sites, scatter(section.size_um, 1900, rng))
    down, right = np.asarray(np.gradient(across))
    cell = (spindles.imag / _FLOW_UM).astype(int), (spindles.real / _FLOW_UM).astype(int)
    fibre = np.exp(1j * np.angle(down[cell] - 1j * right[cell]))
    section.add_nuclei(spindles, fibre * rng.uniform(3, 7.5, len(fibre)), roundness=0.24, darkness=115)

    for centre in _between(sites, scatter(section.size_um, 22, rng), margin=12):
        _draw_capillary(section, centre, rng)
    cells = scatter(section.size_um, 60 + 2200 * inflammation, rng)
    aggregates = scatter(section.size_um, 6 * inflammation, rng)
    crowds = aggregates[:, None] + 30 * rng.normal(size=(len(aggregates), 160, 2)) @ (1.5, 1j)
    lymphocytes = _between(sites, np.concatenate([cells, crowds.ravel()]))
    section.add_nuclei(lymphocytes, 2.2, roundness=0.95, darkness=185)


def _flow(section: Section, sites: list[Site], rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return, for a coarse grid, how far along and across the fibres each point lies, in µm."""
    rows, columns = int(section.height_um / _FLOW_UM) + 2, int(section.width_um / _FLOW_UM) + 2
    y, x = np.ogrid[:rows, :columns]
    place = ((x + 1j * y) * _FLOW_UM).astype(np.complex64)
    heading = complex(np.exp(1j * rng.uniform(-0.7, 0.7)))
    turned = place / heading
    across = turned.imag + rng.uniform(0, 500)
    for reach, sway in ((30, 30), (9, 5.5), (2, 1.0)):
        knots = rng.normal(0, sway, (rows // reach + 2, columns // reach + 2)).astype(np.float32)
        across += cv2.resize(knots, (columns, rows), interpolation=cv2.INTER_CUBIC)
    for site in sites:
        if site.stage is None:
            # The streamlines of a flow past a cylinder.
            offset = turned - site.centre / heading
            across -= 0.8 * offset.imag * site.radius**2 / np.maximum(abs(offset), 0.7 * site.radius) ** 2
    return turned.real + rng.uniform(0, 500), across


def _between(sites: list[Site], points: Points, margin: float = 1) -> Points:
    centres = np.array([site.centre for site in sites], np.complex64)
    radii = np.array([site.radius for site in sites], np.float32)
    return points[(abs(points.astype(np.complex64)[:, None] - centres) > 0.95 * radii + margin).all(axis=1)]


def _draw_capillary(section: Section, centre: complex, rng: np.random.Generator) -> None:
    wall = ring(centre, rng.uniform(8, 14), rng, points=16, squash=0.5)
    section.fill([wall], Stain(2, 6))
    section.add_nuclei(wall[::6], 4 * np.exp(1j * np.angle(wall[1::6] - wall[::6])), 0.3, darkness=140)
    for red_cell in centre + (wall[::4] - centre) * rng.uniform(0.1, 0.6, 4):
        section.fill([ring(red_cell, 2.8, rng, points=8)], Stain(0, 255))


@cache
def _fibres() -> Pixels:
    """Draw level fibres: smooth muscle in bundles, paler wavy collagen between them, and clefts."""
    rng = world_rng(Stream.TEXTURE, 1)
    threads, cells, bundles, clefts = (
        smooth_noise(rng, _FIBRES_PX, _FIBRES_PX, across, down)
        for across, down in ((4, 0.9), (13, 2.6), (55, 14), (8, 1.4))
    )
    muscle = 1 / (1 + np.exp(-3 * bundles))
    solid = np.clip(1.3 * (1.45 + 0.7 * muscle - clefts), 0.15, 1)
    eosin = solid * (66 + 38 * muscle + (18 - 9 * muscle) * threads + 13 * cells)
    haematoxylin = solid * (8 + 8 * muscle + 2 * cells)
    return np.asarray(np.dstack([haematoxylin, eosin, np.zeros_like(eosin)]).clip(0, 255), np.uint8)
