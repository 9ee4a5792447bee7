"""A vehicle's shape seen from above, which is what meets trunks, walls and other vehicles.

Points and directions are complex numbers: right + i forward in the body, and east + i north on the map.
"""

import numpy as np

from sim.arrays import Floats, Points
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)  # that a side may face


class Outline:
    """A convex polygon round the wheels, the hull, the tracks and the bodywork."""

    def __init__(self, vehicle: Vehicle) -> None:
        distances = (_solid_points(vehicle)[:, None] / _DIRECTIONS).real.max(axis=0)
        turn = _DIRECTIONS[1]
        along = (np.roll(distances, -1) - distances * turn.real) / turn.imag
        corners = (distances + 1j * along) * _DIRECTIONS  # where each side meets the next
        kept = abs(corners - np.roll(corners, 1)) > 1e-9

        # Each has a row for each side. A side runs anticlockwise, from the corner before to its own.
        self.normals: Points = _DIRECTIONS[kept, None]
        self.normal_rows: Floats = np.hstack([self.normals.real, self.normals.imag], dtype=np.float32)
        self.distances: Floats = distances[kept, None]
        self.corners: Points = corners[kept, None]
        self.radius = float(abs(corners).max())
        self.inner_radius = float(distances.min())
        self.height = _roof(vehicle)
        self._ends = [(ends / self.normals).imag for ends in (np.roll(self.corners, 1), self.corners)]

    def gaps(self, points: Points) -> tuple[Floats, Points]:
        """How far body points (n,) are outside the outline, negative inside it; and the outward direction."""
        local = points / self.normals
        out = local.real - self.distances
        past_end = local.imag - np.minimum(np.maximum(local.imag, self._ends[0]), self._ends[1])
        offsets = out + 1j * past_end
        side, each = abs(offsets).argmin(axis=0), np.arange(len(points))
        nearest, outside = offsets[side, each], out.max(axis=0) > 1e-12
        gaps = abs(nearest)
        outward = np.where(outside, nearest / np.maximum(gaps, 1e-12), 1.0) * self.normals[side, 0]
        return np.where(outside, gaps, -gaps), outward

    def least_gaps(self, points: Points) -> Floats:
        """As `gaps` but quicker, and too small beyond a corner."""
        return np.asarray(((points / self.normals).real - self.distances).max(axis=0))

    def gaps_to_walls(self, starts: Points, ends: Points) -> tuple[Floats, Points]:
        """As `gaps`, for walls between body points (n,) whose solid side is on the left.

        It is the widest gap along any side's normal or the wall's own: by the separating axis theorem that
        is the depth of an overlap, and never more than the true distance.
        """
        from_sides = np.minimum((starts / self.normals).real, (ends / self.normals).real) - self.distances
        inward = 1j * (ends - starts) / abs(ends - starts)
        from_wall = ((starts - self.corners) / inward).real.min(axis=0)
        behind = ((self.corners - starts) / inward).real.min(axis=0)
        side, widest = from_sides.argmax(axis=0), from_sides.max(axis=0)
        gaps = np.maximum(np.maximum(from_wall, widest), behind)
        return gaps, np.where(from_wall >= widest - 1e-9, inward, self.normals[side, 0])


outline_of = per_vehicle(Outline)


def _solid_points(vehicle: Vehicle) -> Points:
    """Rods above the wheels are left out, so that a gun barrel or an aerial does not catch on things."""
    corners = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])

    def box(x: float, y: float, width: float, length: float) -> Points:
        return complex(x, y) + (corners.real * width + 1j * corners.imag * length) / 2

    tail, nose = vehicle.hull.underside[[0, -1], 0]
    groups = [box(0.0, (tail + nose) / 2, vehicle.hull.width, nose - tail)]
    groups += [box(wheel.x, wheel.y, wheel.width, 2 * wheel.radius) for wheel in vehicle.wheels]
    if tracks := vehicle.tracks:
        pulleys = tracks.sprocket, tracks.idler
        groups += [box(0.0, each.y, 2 * tracks.x + tracks.width, 2 * each.radius) for each in pulleys]
    for part in vehicle.body.parts:
        if part.shape in ("box", "ball"):
            points = box(part.offset[0], part.offset[1], *part.dimensions["size"][:2])
        elif part.shape == "slab":
            half, along = part.dimensions["width"] / 2, part.dimensions["profile"][:, 0]
            points = part.offset[0] + np.concatenate([1j * along - half, 1j * along + half])
        else:
            ends = part.dimensions["start"], part.dimensions["end"]
            points = np.array(
                [complex(x, y) for x, y, z in ends if z < 2 * vehicle.hubs[:, 2].max()], complex
            )
        groups += [points, -points.conj()] if part.mirror else [points]
    return np.concatenate(groups)


def _roof(vehicle: Vehicle) -> float:
    """Metres from the origin to the highest part but for rods. Without bodywork, a cab is allowed for."""
    tops = [2 * float(vehicle.hubs[:, 2].max())]
    for part in vehicle.body.parts:
        if part.shape == "slab":
            tops.append(part.dimensions["profile"][:, 1].max())
        elif part.shape != "rod":
            tops.append(part.offset[2] + part.dimensions["size"][2] / 2)
    return float(max(tops)) * (1 if vehicle.body.parts else 2)
