"""Where a vehicle is and how it bears on the ground."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim.arrays import Bools, Floats, Ints, clamp
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.spec.definition import Vehicle

ARRAYS = ("position", "rotation", "wheel_centers", "contact_points", "travel", "loads", "clearance")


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

    @staticmethod
    def of_some(poses: Ints, loads: Floats) -> "SparseLoads":
        """`loads` has a row for each of the poses with these numbers. The others have none."""
        rows, columns = loads.nonzero()
        return SparseLoads(loads.shape[1], poses[rows] * loads.shape[1] + columns, loads[rows, columns])

    def of_poses(self, chosen: Ints) -> "SparseLoads":
        """The loads of the poses with these numbers, in that order."""
        if not self.places.size:
            return self
        order = np.argsort(self.places, kind="stable")
        first, last = np.searchsorted(self.places[order], [chosen * self.count, (chosen + 1) * self.count])
        rows = np.repeat(np.arange(len(chosen)), last - first)
        taken = order[np.arange(len(rows)) - np.searchsorted(rows, rows) + first[rows]]
        return SparseLoads(
            self.count, rows * self.count + self.places[taken] % self.count, self.values[taken]
        )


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
    clearance: Floats  # (...) between the underside and the ground, along the body's z; 0 on the belly
    _skid_loads: SparseLoads = field(repr=False)
    _vehicle: Vehicle = field(repr=False)

    def __getitem__(self, index: Any) -> "Pose":
        """Some of an array of poses, chosen as in NumPy."""
        shape = self._array_shape()
        chosen = np.arange(self.clearance.size).reshape(shape)[index]
        arrays = {name: getattr(self, name) for name in ARRAYS}
        if len(shape) > 1:
            arrays = {name: each.reshape(-1, *each.shape[len(shape) :]) for name, each in arrays.items()}
        return Pose(
            **{name: each[chosen] for name, each in arrays.items()},
            _skid_loads=self._skid_loads.of_poses(chosen.ravel()),
            _vehicle=self._vehicle,
        )

    def __len__(self) -> int:
        return self._array_shape()[0]

    def __iter__(self) -> Iterator["Pose"]:
        return (self[number] for number in range(len(self)))

    def __bool__(self) -> bool:
        return True

    def _array_shape(self) -> tuple[int, ...]:
        if self.position.ndim == 1:
            raise TypeError("this is one pose, not an array of poses")
        return self.position.shape[:-1]

    def read_only(self) -> "Pose":
        """This pose, with its arrays locked so that it can be shared."""
        for name in ARRAYS:
            if isinstance(array := getattr(self, name), np.ndarray):
                array.setflags(write=False)
        return self

    @property
    def skid_loads(self) -> Floats:
        """Shape (..., skids), made on each use. At rest they and the wheels' loads sum to 1."""
        loads = np.zeros((*self.position.shape[:-1], self._skid_loads.count))
        loads.put(self._skid_loads.places, self._skid_loads.values)
        return loads

    @property
    def scraping(self) -> Bools:
        """Whether the hull itself touches the ground."""
        touching = np.array(self.clearance <= 0)
        touching.put(self._skid_loads.places // self._skid_loads.count, True)
        return touching[()]

    @property
    def tip_margin(self) -> Floats:
        """Radians that the ground could tilt further; negative once the vehicle would tip."""
        vertical = self.rotation[..., 2, :].reshape(-1, 3).T
        travel = self.travel.reshape(-1, self.travel.shape[-1]).T
        return tipping_of(self._vehicle).margin(vertical, travel).reshape(self.position.shape[:-1])[()]

    @property
    def matrix(self) -> Floats:
        """Shape (..., 4, 4). Times a column (x, y, z, 1) in the body, it gives that point in the world."""
        matrix = np.zeros((*self.position.shape[:-1], 4, 4))
        matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = self.rotation, self.position, 1.0
        return matrix

    @property
    def quaternion(self) -> Floats:
        """The rotation as x, y, z and w, shape (..., 4)."""
        return quaternions(self.rotation)

    @property
    def yaw(self) -> Floats:
        """Radians from -π to π: 0 faces north, and left is positive."""
        return np.arctan2(-self.rotation[..., 0, 1], self.rotation[..., 1, 1])

    @property
    def pitch(self) -> Floats:
        """Radians; nose up is positive."""
        return np.arcsin(clamp(self.rotation[..., 2, 1], -1.0, 1.0))

    @property
    def roll(self) -> Floats:
        """Radians; right side down is positive."""
        return np.arctan2(-self.rotation[..., 2, 0], self.rotation[..., 2, 2])


def quaternions(rotations: Floats) -> Floats:
    """Matrices (..., 3, 3) as unit quaternions x, y, z and w, with w not negative."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(rotations, (-2, -1), (0, 1))
    # Each row is the quaternion times four of one of its own parts. The longest row has the most digits.
    rows = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    longest = np.take_along_axis(rows, (rows * rows).sum(axis=1, keepdims=True).argmax(axis=0)[None], 0)[0]
    return np.moveaxis(longest / np.copysign(np.linalg.norm(longest, axis=0), longest[3]), 0, -1)


def body_axes(yaw: Floats | float, pitch: Floats | float, roll: Floats | float) -> Floats:
    """Rz(yaw)·Rx(pitch)·Ry(roll), shape (3, 3, ...), for angles of one shape."""
    sin_y, sin_p, sin_r = np.sin(yaw), np.sin(pitch), np.sin(roll)
    cos_y, cos_p, cos_r = np.cos(yaw), np.cos(pitch), np.cos(roll)
    sin_y_sin_p, cos_y_sin_p = sin_y * sin_p, cos_y * sin_p
    return np.array(
        [
            [cos_y * cos_r - sin_y_sin_p * sin_r, -sin_y * cos_p, cos_y * sin_r + sin_y_sin_p * cos_r],
            [sin_y * cos_r + cos_y_sin_p * sin_r, cos_y * cos_p, sin_y * sin_r - cos_y_sin_p * cos_r],
            [-cos_p * sin_r, sin_p, cos_p * cos_r],
        ]
    )
