"""The part of a terrain's interface that serves other programs: rays and meshes."""

import math
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain.mesh import Mesh, ground_mesh
from sim.terrain.raycast import distances_to_ground

if TYPE_CHECKING:
    from sim.terrain.ground import Terrain

MOST_CELLS = 2048**2  # in one mesh, which then takes 700 MB
_REACH = 1e12  # m from the origin


class Geometric:
    @property
    def slope_bound(self) -> float:
        """The unedited ground rises by no more than this a metre. Rays use it to leap through empty air."""
        return math.inf

    def raycast(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: ArrayLike | None = None
    ) -> Floats:
        """Metres along each ray to the ground: 0 from below it, and infinity for a miss.

        `origins` and `directions` have shape (..., 3) and broadcast. A direction may have any length.
        A map ends at its edges, and endless ground at 8 km. Water and trees stop no ray.
        """
        for name, vectors in (("origins", origins), ("directions", directions)):
            if (shape := finite_arrays(**{name: vectors})[0].shape)[-1:] != (3,):
                raise InputError(f"{name} must have shape (..., 3), not {shape}")
        unlimited = max_distance is None or (isinstance(max_distance, float) and max_distance == math.inf)
        (longest,) = finite_arrays(max_distance=1e300 if unlimited or max_distance is None else max_distance)
        origins, directions, longest = finite_arrays(
            origins=origins, directions=directions, max_distance=longest[..., None]
        )
        sizes = abs(directions).max(axis=-1, keepdims=True)
        if not sizes.all():
            raise InputError("directions must not hold (0, 0, 0)")
        if (longest < 0).any():
            raise InputError("max_distance must not be negative")
        if (abs(origins) > _REACH).any():
            raise InputError(f"origins must be within ±{_REACH:g} m")
        units = (directions / sizes).reshape(-1, 3).T.copy()
        units /= np.linalg.norm(units, axis=0)
        terrain, starts = cast("Terrain", self), origins.reshape(-1, 3).T.copy()
        return distances_to_ground(terrain, starts, units, longest[..., 0].ravel()).reshape(
            origins.shape[:-1]
        )[()]

    def mesh(self, west: float, south: float, east: float, north: float) -> Mesh:
        """The triangles of all the 1 m cells that a box touches, in the world's coordinates."""
        terrain, sides = cast("Terrain", self), {"west": west, "south": south, "east": east, "north": north}
        west, south, east, north = (finite_number(*side, -_REACH, _REACH) for side in sides.items())
        if west >= east or south >= north:
            raise InputError("a box is west, south, east, north: west and south must be the smaller")
        if extent := terrain.extent:
            west, south, east, north = (
                max(west, 0),
                max(south, 0),
                min(east, extent[0]),
                min(north, extent[1]),
            )
            if west >= east or south >= north:
                raise InputError(
                    f"the box is off the map, which runs from (0, 0) to ({extent[0]:g}, {extent[1]:g})"
                )
        box = math.floor(west), math.floor(south), math.ceil(east), math.ceil(north)
        if (box[2] - box[0]) * (box[3] - box[1]) > MOST_CELLS:
            raise InputError(f"the box holds more than {MOST_CELLS:,} cells of 1 m: ask for it in parts")
        return ground_mesh(terrain, *box)
