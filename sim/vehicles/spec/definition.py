"""What a vehicle is made of. Nothing here changes while it drives.

Lengths are metres in the body frame: x right, y forward, z up. The origin lies under the centre of
mass, on the plane that the wheels touch at rest.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from sim.arrays import Floats
from sim.terrain.mesh import Mesh
from sim.vehicles.spec.bodywork import Bodywork

SKID_SPACING = 0.3  # m; wider is faster, but lets a sharp crest further into the hull between skids
SKID_DEPTH = 0.02  # m that skids stand proud of the underside, which halves that error
_MOST_SKIDS_A_SIDE = 40  # a giant hull gets wider spacing instead of more

_Constants = TypeVar("_Constants")


@dataclass(frozen=True)
class Wheel:
    """A disc that slides along the body's z. At rest its centre is at (x, y, radius)."""

    x: float
    y: float
    radius: float  # to the ground, so on a tracked vehicle it includes the belt's thickness
    width: float
    steers: bool
    droop: float  # travel below the rest position, at the end of which the spring is slack
    bump: float  # travel above it, to the bump stop


@dataclass(frozen=True, eq=False)
class Hull:
    """The underside is a profile, extruded over the width."""

    width: float
    underside: Floats  # (points, 2): y and z from tail to nose


@dataclass(frozen=True)
class Pulley:
    """A sprocket or an idler: fixed to the hull, with the belt round it."""

    y: float
    z: float
    radius: float  # to the outside of the belt, like a wheel's


@dataclass(frozen=True)
class Tracks:
    """A belt on each side. What is drawn inside one has `thickness` less than its stated radius."""

    x: float  # of the right belt's centre line; the left is at -x
    width: float
    thickness: float
    sprocket: Pulley  # behind
    idler: Pulley  # in front


@dataclass(frozen=True)
class Handling:
    """A vehicle's driving character."""

    top_speed: float  # m/s on the flat
    reverse_speed: float  # m/s
    acceleration: float  # m/s² from rest
    braking: float  # m/s²
    coasting: float  # m/s² lost with no throttle
    climb: float  # rad; on steeper ground it stalls and slides
    cornering: float  # m/s² sideways at full steer, which takes lock away at speed
    drift: float  # s that the direction of travel lags behind the heading
    steer_lock: float  # rad; for vehicles with wheels that steer
    turn_rate: float  # rad/s on the spot; for those with none
    steer_time: float  # s from straight to full steer
    damping: float  # of the springs, as a share of critical
    sway: float  # m; the lever by which acceleration makes the hull squat, dive and lean


@dataclass(frozen=True, eq=False)
class Vehicle:
    """Made by `load_vehicle`."""

    name: str
    wheels: tuple[Wheel, ...] = field(repr=False)  # those that bear weight
    mass_height: float = field(repr=False)  # m from the origin up to the centre of mass
    hull: Hull = field(repr=False)
    tracks: Tracks | None = field(repr=False)
    handling: Handling = field(repr=False)
    engine: str = field(repr=False)  # names its sound
    colour: tuple[float, float, float] = field(repr=False)  # red, green and blue from 0 to 1
    body: Bodywork = field(repr=False)
    source: str = field(repr=False)  # the file's text
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)  # see `per_vehicle`

    @property
    def top_speed(self) -> float:
        """In m/s, on the flat."""
        return self.handling.top_speed

    def mesh(self, part: str | int = "all") -> Mesh:
        """Its triangles at rest, in the body frame: "all", or the "hull" without the wheels that bear weight.

        Given a wheel's number it is that wheel alone, around its own centre.
        """
        # The one import that runs upwards: shapes are built on vehicles, but users look for them here.
        from sim.meshes.vehicle_mesh import vehicle_mesh

        return vehicle_mesh(self, part)

    @cached_property
    def hubs(self) -> Floats:
        """The wheels' centres at rest, shape (wheels, 3)."""
        return _read_only(np.array([(wheel.x, wheel.y, wheel.radius) for wheel in self.wheels]))

    @cached_property
    def skid_depth(self) -> float:
        """How far the skids stand proud of the underside; less on a hull that is very low."""
        return min(SKID_DEPTH, 0.4 * float(self.hull.underside[:, 1].min()))

    @cached_property
    def belly(self) -> Floats:
        """The skids that cover the underside, shape (points, 3)."""
        length = float(np.linalg.norm(np.diff(self.hull.underside, axis=0), axis=1).sum())
        spacing = max(SKID_SPACING, max(length, self.hull.width) / _MOST_SKIDS_A_SIDE)
        runs = [_spaced(start, end, spacing)[:-1] for start, end in pairwise(self.hull.underside)]
        profile = np.vstack([*runs, self.hull.underside[-1]])
        across = _spaced(np.array([-self.hull.width / 2]), np.array([self.hull.width / 2]), spacing)
        return _read_only(np.array([(x, y, z - self.skid_depth) for y, z in profile for (x,) in across]))

    @cached_property
    def skids(self) -> Floats:
        """Points that may touch but not sink, shape (skids, 3): `belly`, then sprockets and idlers."""
        if self.tracks is None:
            return self.belly
        arcs = [
            (x, pulley.y + outward * pulley.radius * np.sin(angle), pulley.z - pulley.radius * np.cos(angle))
            for x in (-self.tracks.x, self.tracks.x)
            for pulley, outward in ((self.tracks.sprocket, -1), (self.tracks.idler, 1))
            for angle in np.radians([0, 30, 60, 90])
        ]
        return _read_only(np.vstack([self.belly, arcs]))

    @cached_property
    def reach(self) -> float:
        """Distance from the origin to the furthest rim or skid."""
        rims = max(
            math.hypot(wheel.x, abs(wheel.y) + wheel.radius, max(wheel.radius + wheel.bump, wheel.droop))
            for wheel in self.wheels
        )
        return max(rims, float(np.linalg.norm(self.skids, axis=1).max()))


def per_vehicle(derive: Callable[[Vehicle], _Constants]) -> Callable[[Vehicle], _Constants]:
    """Run `derive` once for each vehicle. The result lives as long as the vehicle, and is never pickled."""

    def cached(vehicle: Vehicle) -> _Constants:
        if derive not in vehicle._derived:
            vehicle._derived[derive] = derive(vehicle)
        constants: _Constants = vehicle._derived[derive]
        return constants

    return cached


def _spaced(start: Floats, end: Floats, spacing: float) -> Floats:
    """Points from start to end, both included, at most `spacing` apart."""
    gaps = max(1, math.ceil(float(np.linalg.norm(end - start)) / spacing - 1e-9))
    return np.linspace(start, end, gaps + 1)


def _read_only(array: Floats) -> Floats:
    array.flags.writeable = False
    return array
