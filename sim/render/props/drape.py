"""The geometry of a ribbon. Points on the map are complex numbers here, x + iy.

Near the vehicle, a ribbon is made of the ground's own triangles, so it lies exactly on any ground.
Each of their corners knows its distance from the line, and the shader paints the ribbon from that.
Further out, a ribbon is a plain strip.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints
from sim.errors import InputError
from sim.meshes.shapes import grid_triangles
from sim.terrain.cell import POINTS, TRIANGLES

Points = NDArray[np.inexact[Any]]

SPACING = 0.5  # m between a line's samples, at most
LONGEST = 500_000.0  # m
_CELL_POINTS = np.asarray(POINTS) @ (1, 1j)  # from a cell's centre
# Of the sample nearest to a cell's centre; one is nearest to each corner.
_NEIGHBOURS = np.array([0, -1, 1, -2, 2])
_LONGEST_STRIDE = 32  # samples


class Line(NamedTuple):
    """Evenly spaced samples of one or more lines."""

    places: Points
    directions: Points  # of length 1
    along: Floats  # m from the start of its own line
    remaining: Floats  # m to the end of it
    numbers: Ints  # which line it is on
    half_widths: Floats


@dataclass(frozen=True)
class Drape:
    places: Points
    coordinates: Floats  # rows of metres to the left of the line, along it, and from its nearer end
    sideways: Points  # the direction in which a strip's edge moves to widen it; 0 on cells
    triangles: Ints
    samples: Ints  # the nearest to each place


def sample_line(points: Floats, half_width: float) -> Line:
    rows = np.asarray(points, dtype=float)
    if rows.ndim != 2 or rows.shape[1] != 2 or np.isinf(rows).any():
        raise InputError(f"a ribbon needs finite points of shape (n, 2), not {rows.shape}")
    corners = rows[:, 0] + 1j * rows[:, 1]
    if np.nansum(abs(np.diff(corners))) > LONGEST:
        raise InputError(f"a ribbon can be at most {LONGEST / 1000:g} km long")
    lines = [(np.zeros(0, complex), np.zeros(0, complex), np.zeros(0), np.zeros(0), np.zeros(0, int))]
    for number, piece in enumerate(np.split(corners, np.flatnonzero(np.isnan(corners)))):
        path = piece[~np.isnan(piece)]
        distance = np.append(0.0, abs(np.diff(path)).cumsum())
        if distance[-1] > 0:
            along = np.linspace(0.0, distance[-1], int(distance[-1] / SPACING) + 2)
            places = np.interp(along, distance, path)
            directions = np.exp(1j * np.angle(np.gradient(places)))
            lines.append((places, directions, along, along[::-1], np.full(len(along), number)))
    columns = [np.concatenate(column) for column in zip(*lines, strict=True)]
    return Line._make([*columns, np.full(len(columns[0]), half_width)])


def square_distance(offsets: Points) -> Floats:
    """Half the side of the square that just holds each offset."""
    return np.maximum(abs(offsets.real), abs(offsets.imag))


def cells_under(line: Line, centre: complex, reach: int, fringe: float = 0.0) -> Drape:
    """The ground's triangles under the ribbon and its `fringe`, to `reach` metres each way of `centre`."""
    radii = line.half_widths + fringe + 0.5**0.5 + SPACING / 2  # no further cell's centre is a touched one's
    (samples,) = np.nonzero(square_distance(line.places - centre) < reach + radii)
    radius = radii[samples].max(initial=0.0)
    places, steps = line.places[samples] - centre, np.arange(-int(radius + 0.5), int(radius + 0.5) + 1)
    around = (steps + 1j * steps[:, None]).ravel() + (0.5 + 0.5j)
    cells = (np.floor(places.real) + 1j * np.floor(places.imag))[:, None] + around
    gaps = abs(cells - places[:, None])
    touched = np.nonzero((gaps < radii[samples, None]) & (square_distance(cells) < reach))
    cells, gaps, samples = cells[touched], gaps[touched], samples[touched[0]]

    # A line may pass a cell several times. Each pass comes nearest at one sample, and gets its own triangles.
    order = np.argsort(cells.real * 4 * reach + cells.imag, kind="stable")
    cells, gaps, samples = cells[order], gaps[order], samples[order]
    same_pass = (cells[1:] == cells[:-1]) & (np.diff(samples) == 1) & (np.diff(line.numbers[samples]) == 0)
    nearest = np.ones(len(cells), bool)
    nearest[1:] &= ~same_pass | (gaps[1:] < gaps[:-1])
    nearest[:-1] &= ~same_pass | (gaps[:-1] <= gaps[1:])
    corners, samples = centre + cells[nearest, None] + _CELL_POINTS, samples[nearest, None]

    # Measure each corner from its own nearest sample, so that cells agree on the corners that they share.
    choices = np.clip(samples + _NEIGHBOURS, 0, len(line.places) - 1)
    same_way = (line.directions[choices] / line.directions[samples]).real > 0  # not past a reversal
    choices = np.where(same_way & (line.numbers[choices] == line.numbers[samples]), choices, samples)
    best = abs(corners[..., None] - line.places[choices][:, None]).argmin(axis=2)
    own = np.take_along_axis(choices, best, axis=1).ravel()
    offsets = (corners.ravel() - line.places[own]) / line.directions[own]  # ahead, and to the left
    along = line.along[own] + offsets.real
    from_end = np.minimum(along, line.remaining[own] - offsets.real)
    round_corner = np.maximum(abs(offsets.real) - SPACING, 0.0) * (from_end > 0)  # outside a sharp bend
    left = np.copysign(np.hypot(offsets.imag, round_corner), offsets.imag)
    coordinates = np.column_stack([left, along, from_end])

    triangles = (len(_CELL_POINTS) * np.arange(len(corners))[:, None, None] + TRIANGLES).reshape(-1, 3)
    sides = (left / (line.half_widths[own] + fringe))[triangles.T]
    painted = (sides.min(axis=0) < 1) & (sides.max(axis=0) > -1)
    return Drape(corners.ravel(), coordinates, np.zeros(corners.size, complex), triangles[painted], own)


def strip_along(line: Line, centre: complex, nearest: float, furthest: float, finest: float = 14.0) -> Drape:
    """A strip that covers the ribbon between these distances from `centre`.

    It uses every sample within `finest` metres, and half as many at each doubling of the distance.
    """
    distance = square_distance(line.places - centre)
    (samples,) = np.nonzero((distance >= nearest - line.half_widths - 1) & (distance < furthest))
    doublings = np.log2(np.clip(distance[samples] / finest, 1, _LONGEST_STRIDE)).astype(int)
    gaps = (np.diff(samples) > 1) | (np.diff(line.numbers[samples]) != 0)
    gap_after = np.append(gaps, True)[: len(samples)]
    kept = (samples % 2**doublings == 0) | gap_after | np.roll(gap_after, 1)
    samples, gap_after = samples[kept], gap_after[kept]

    half_width = line.half_widths[samples, None]
    wide = half_width.max(initial=0.0) > 1  # such a strip bends along its middle
    across = np.linspace(1, -1, 3 if wide else 2)
    sideways = 1j * line.directions[samples, None] * across
    coordinates = np.empty((*sideways.shape, 3))
    coordinates[..., 0], coordinates[..., 1] = half_width * across, line.along[samples, None]
    coordinates[..., 2] = np.minimum(line.along[samples], line.remaining[samples])[:, None]
    triangles = len(across) * np.flatnonzero(~gap_after)[:, None, None] + grid_triangles(2, len(across))
    places = line.places[samples, None] + half_width * sideways
    return Drape(
        places.ravel(),
        coordinates.reshape(-1, 3),
        sideways.ravel(),
        triangles.reshape(-1, 3),
        samples.repeat(len(across)),
    )
