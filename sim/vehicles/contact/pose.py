"""Where a vehicle is and how it bears on the ground."""

from dataclasses import dataclass, field

import numpy as np

from sim.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, slots=True)
class SparseLoads:
    """Loads that are nearly all zero, as skids' are. Held in full, they would dwarf the rest of a pose."""

    count: int  # for each pose
    places: Ints  # in the flattened array
    values: Floats

    @staticmethod
    def none(count: int) -> "SparseLoads":
        return SparseLoads(count, _NO_PLACES, _NO_VALUES)

    @staticmethod
    def of(loads: Floats) -> "SparseLoads":
        places = np.flatnonzero(loads)
        return SparseLoads(loads.shape[-1], places, loads.ravel()[places])


_NO_PLACES, _NO_VALUES = np.zeros(0, np.int64), np.zeros(0)


@dataclass(frozen=True, eq=False, slots=True)
class Pose:
    """One pose or an array of them. Lengths are metres, and points are in the world."""

    position: Floats  # (..., 3) of the body's origin
    rotation: Floats  # (..., 3, 3); the columns are right, forward and up
    wheel_centers: Floats  # (..., wheels, 3)
    contact_points: Floats  # (..., wheels, 3); off the ground, the point of the rim nearest to it
    travel: Floats  # (..., wheels) up from the rest position
    loads: Floats  # (..., wheels) as shares of the weight; 0 off the ground
    clearance: Floats  # (...) between the underside and the ground, along the body's z
    _skid_loads: SparseLoads = field(repr=False)

    def read_only(self) -> "Pose":
        """This pose, with its arrays locked so that it can be shared."""
        arrays = (
            self.position,
            self.rotation,
            self.wheel_centers,
            self.contact_points,
            self.travel,
            self.loads,
        )
        for array in arrays:
            array.flags.writeable = False
        return self

    @property
    def skid_loads(self) -> Floats:
        """Shape (..., skids), made on each use. At rest they and the wheels' loads sum to 1."""
        loads = np.zeros((*self.position.shape[:-1], self._skid_loads.count))
        loads.put(self._skid_loads.places, self._skid_loads.values)
        return loads

    @property
    def yaw(self) -> Floats:
        """Radians from -π to π: 0 faces north, and left is positive."""
        return np.arctan2(-self.rotation[..., 0, 1], self.rotation[..., 1, 1])

    @property
    def pitch(self) -> Floats:
        """Radians; nose up is positive."""
        return np.arcsin(np.clip(self.rotation[..., 2, 1], -1.0, 1.0))

    @property
    def roll(self) -> Floats:
        """Radians; right side down is positive."""
        return np.arctan2(-self.rotation[..., 2, 0], self.rotation[..., 2, 2])


def body_axes(yaw: Floats | float, pitch: Floats | float, roll: Floats | float) -> Floats:
    """Rz(yaw)·Rx(pitch)·Ry(roll), shape (3, 3, ...), for angles of one shape."""
    angles = np.array([yaw, pitch, roll])
    (sin_y, sin_p, sin_r), (cos_y, cos_p, cos_r) = np.sin(angles), np.cos(angles)
    return np.array(
        [
            [cos_y * cos_r - sin_y * sin_p * sin_r, -sin_y * cos_p, cos_y * sin_r + sin_y * sin_p * cos_r],
            [sin_y * cos_r + cos_y * sin_p * sin_r, cos_y * cos_p, sin_y * sin_r - cos_y * sin_p * cos_r],
            [-cos_p * sin_r, sin_p, cos_p * cos_r],
        ]
    )
