"""Where a wheel's rim meets the triangles.

Along the rim, the depth below one triangle is a sine wave, and it has a kink wherever the rim passes over
an edge. So the deepest point is either square to a triangle or over an edge. Both kinds have a closed
form, which makes eight samples do the work of hundreds.

A place on the rim is named by the sine of its angle from the bottom, positive towards the front.
"""

import math

import numpy as np

from sim.arrays import Floats, constant
from sim.terrain.cell import EDGE_FAMILIES
from sim.vehicles.contact.local_ground import LocalGround

_EDGE_FAMILIES = EDGE_FAMILIES.astype(np.float32)
_EDGE_SPACING = math.sqrt(0.5)  # m between neighbouring diagonals
_PROBE_SINES = np.sin(np.radians([-48, -15, 15, 48]), dtype=np.float32).reshape(4, 1, 1)  # to find triangles
_PROBE_COSINES = np.sqrt(1 - _PROBE_SINES * _PROBE_SINES)
_REARMOST, _FOREMOST = constant(-0.98, np.float32), constant(0.98, np.float32)  # sines; skids bear the rest
_MINUS_ONE, _ONE, _TWO, _TINY = (constant(each, np.float32) for each in (-1, 1, 2, 1e-12))


def lines_spanned(radii: Floats) -> Floats:
    """The lines of each family to try, counted from the nearest. A large wheel spans several."""
    further = round(0.6 * float(radii.max()) / _EDGE_SPACING)
    return np.arange(-further, further + 1, dtype=np.float32).reshape(-1, 1, 1, 1)


def deepest_points(
    ground: LocalGround, centres: Floats, radii: Floats, lines: Floats, axes: Floats
) -> tuple[Floats, Floats]:
    """How far each rim is under the ground, vertically, and where; each of shape (wheels, vehicles).

    `centres` is (3, wheels, vehicles), `radii` (wheels, 1) and `axes` (3, 3, vehicles). `lines` are those
    of `lines_spanned`.
    """
    plane = axes[:, 1:3, None]  # forward and up
    spokes = plane * radii
    ahead, above, centre = spokes[:, :1], spokes[:, 1:], centres[:, None]
    count = centres.shape[-1]

    # A rim is square to a triangle where it points against the triangle's normal, (-east, -north, 1).
    probes = ahead[:2] * _PROBE_SINES - above[:2] * _PROBE_COSINES + centre[:2]
    east, north = ground.slopes(probes.reshape(2, len(_PROBE_SINES) * len(radii), count))
    against = east * plane[0] + north * plane[1] - plane[2]
    rise, fall = against[0], against[1]
    square = (rise / np.sqrt(rise * rise + fall * fall + _TINY)).reshape(probes.shape[1:])

    sines = np.concatenate([square, _over_edges(centres, radii, lines, axes)])
    sines.clip(_REARMOST, _FOREMOST, out=sines)
    points = ahead * sines
    points -= above * np.sqrt(_ONE - sines * sines)
    points += centre
    depths = ground.height(points.reshape(3, len(sines) * len(radii), count)).reshape(sines.shape) - points[2]
    depth = depths.max(axis=0)
    return depth, ((depths == depth) * (sines + _TWO)).max(axis=0) - _TWO  # several times faster than argmax


def _over_edges(centres: Floats, radii: Floats, lines: Floats, axes: Floats) -> Floats:
    """Where each rim crosses the nearest lines of each family. If it crosses none, any place will do.

    Measured across a family's lines, the rim is at centre + radius * (ahead * sin - above * cos).
    """
    centre = _EDGE_FAMILIES.dot(centres[:2].reshape(2, -1)).reshape(4, *centres.shape[1:])
    ahead, above = _EDGE_FAMILIES.dot(axes[:2, 1])[:, None], _EDGE_FAMILIES.dot(axes[:2, 2])[:, None]
    swing = np.sqrt(ahead * ahead + above * above + _TINY)
    to_nearest = np.rint(centre - radii * above) - centre
    along, against = ahead / swing, above / np.copysign(swing, ahead)
    share = ((to_nearest + lines) / (radii * swing)).clip(_MINUS_ONE, _ONE)
    crossings = along * share + against * np.sqrt(_ONE - share * share)
    return crossings.reshape(4 * len(lines), *centres.shape[1:])
