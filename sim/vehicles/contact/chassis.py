"""A vehicle's wheels and skids as arrays, and how deep they press into the ground."""

import math
from typing import NamedTuple

import numpy as np

from sim.arrays import ONE, TINY, ZERO, Floats, constant
from sim.vehicles.contact.balance import Supports
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.rims import deepest_points, lines_spanned
from sim.vehicles.spec.definition import Vehicle, per_vehicle

STOP_GIVE = 0.004  # m that a bump stop or skid yields under the whole weight; less is harder to solve
MAX_TILT = math.radians(66)  # of the body's z from the vertical, so that a vehicle never overturns
_MAX_TILT_SQUARED = constant(MAX_TILT**2)
STEADYING = np.full((3, 1), 1e-3)  # the `inertia` of a hull at rest: just enough for a single answer
_SAMPLES_AT_ONCE = 48_000  # so that the temporaries stay in the processor's cache
_ONE = constant(1, np.float32)
_LEAST_SLIDE, _MOST_SLIDE = constant(0.25, np.float32), constant(1.5, np.float32)  # m for a metre of depth


class Touch(NamedTuple):
    """How the rims meet the ground. Each array has shape (wheels, vehicles)."""

    travel: Floats  # m; the travel, within its limits or not, at which the rim would just touch
    sines: Floats  # where on the rim, as in `rims`
    depth: Floats  # m under the ground now, vertically


class Chassis:
    """Methods take a `frame` of shape (3, 4, vehicles): the body's axes, then its origin in the patch."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.vehicle = vehicle
        self.radii = vehicle.hubs[:, 2:].astype(np.float32)
        self._lines = lines_spanned(self.radii)
        self.droop = np.array([[wheel.droop] for wheel in vehicle.wheels])
        self.bump = np.array([[wheel.bump] for wheel in vehicle.wheels])
        self._lowest = -self.droop
        self.hubs, self.skids = homogeneous(vehicle.hubs), homogeneous(vehicle.skids)
        self.shares = _resting_shares(vehicle.hubs[:, :2])
        self.on_wheels, self.on_skids = self.supports(1.0, STOP_GIVE)

        # Times a height at each wheel, this gives the best plane's height, rise ahead and rise to the left.
        levers = self.on_wheels.levers[: len(self.shares)]
        weighted = levers.T * self.shares
        self.plane_fit = np.linalg.solve(weighted @ levers, weighted)

    def supports(self, firmness: Floats | float, stop_give: float) -> tuple[Supports, Supports]:
        """The springs then the bump stops; and the same followed by the skids."""
        wheels = len(self.shares)
        places = np.vstack([self.vehicle.hubs, self.vehicle.hubs, self.vehicle.skids])[:, :2]
        stiffness = np.full(len(places), 1 / stop_give)
        stiffness[:wheels] = firmness * self.shares / self.droop[:, 0]  # each sags by its droop at rest
        return Supports(places[: 2 * wheels], stiffness[: 2 * wheels]), Supports(places, stiffness)

    def touch(self, ground: LocalGround, frame: Floats, travel: Floats) -> Touch:
        """Measure the rims, with the wheels where `travel` puts them."""
        centres = self.hubs @ frame + frame[:, 2, None] * travel.astype(np.float32)
        found = [
            deepest_points(part, centres[..., these], self.radii, self._lines, frame[..., these])
            for these, part in _parts(ground, 8 * len(travel))
        ]
        depth, sines = found[0] if len(found) == 1 else np.concatenate(found, axis=-1)
        # Ground that meets the rim at an angle gives way faster or slower than the wheel slides.
        slide_per_depth = upness(frame) - frame[2, 1] * sines / np.sqrt(_ONE - sines * sines)
        return Touch(travel + depth * slide_per_depth.clip(_LEAST_SLIDE, _MOST_SLIDE), sines, depth)

    def skid_depths(self, ground: LocalGround, frame: Floats) -> Floats:
        """How far each skid is under the ground, vertically; shape (skids, vehicles)."""
        depths = np.empty((len(self.skids), frame.shape[-1]), np.float32)
        for these, part in _parts(ground, len(self.skids)):
            points = self.skids @ frame[..., these]
            np.subtract(part.height(points), points[2], out=depths[:, these])
        return depths

    def clearance(self, skid_depths: Floats) -> Floats:
        """Under the belly, from the skids' depths along the body's z. It is 0 once a belly skid touches."""
        gap = -skid_depths[: len(self.vehicle.belly)].max(axis=0).astype(np.float64)
        return self.underside_gap(np.maximum(gap, ZERO))

    def underside_gap(self, skid_gap: Floats) -> Floats:
        """The underside is above its skids, but its gap closes with theirs, so that a scrape reads as 0."""
        return skid_gap + np.minimum(np.maximum(skid_gap, 0.0), self.vehicle.skid_depth)

    def mass_above_supports(self, travel: Floats, loads: Floats, skid_loads: Floats | None = None) -> Floats:
        """The centre of mass's height over whatever bears the load, along the body's z; shape (vehicles,).

        The loads, (wheels, vehicles) and (skids, vehicles), may be in any unit, and all zero.
        """
        moment, total = (loads * travel).sum(axis=0), loads.sum(axis=0)
        if skid_loads is not None:
            moment, total = moment + self.skids[:, 2] @ skid_loads, total + skid_loads.sum(axis=0)
        return np.maximum(self.vehicle.mass_height - moment / (total + TINY), 1e-3)

    def within_limits(self, travel: Floats) -> Floats:
        return np.minimum(np.maximum(travel, self._lowest), self.bump)

    def wheel_points(
        self, position: Floats, axes: Floats, travel: Floats, sines: Floats
    ) -> tuple[Floats, Floats]:
        """The wheels' centres and contact points, each of shape (3, wheels, vehicles)."""
        hubs, radii = self.vehicle.hubs, self.vehicle.hubs[:, 2:]
        forward, up = axes[:, 1, None], axes[:, 2, None]
        sines = sines.astype(np.float64)
        centres = hubs @ axes + up * travel + position[:, None]
        return centres, centres + forward * (radii * sines) - up * (radii * np.sqrt(ONE - sines * sines))


chassis_of = per_vehicle(Chassis)


def vertical(frame: Floats) -> Floats:
    """The world's up, in the body's frame; shape (3, vehicles)."""
    return frame[2, :3]


def upness(frame: Floats) -> Floats:
    """The cosine of the body's tilt: the height gained for each metre along the body's z."""
    return frame[2, 2]


def homogeneous(points: Floats) -> Floats:
    """Body points with a fourth coordinate of 1, so that `points @ frame` places them."""
    return np.column_stack([points, np.ones(len(points))]).astype(np.float32)


def upright(pitch: Floats, roll: Floats) -> tuple[Floats, Floats]:
    """The angles, scaled down where together they pass the greatest tilt."""
    squared = pitch * pitch + roll * roll
    if not np.count_nonzero(squared > _MAX_TILT_SQUARED):
        return pitch, roll
    scale = MAX_TILT / np.maximum(np.sqrt(squared), MAX_TILT)
    return pitch * scale, roll * scale


def _parts(ground: LocalGround, samples_each: int) -> list[tuple[slice, LocalGround]]:
    """The vehicles in runs of equal length, each with its ground."""
    count = len(ground.first_cell)
    runs = math.ceil(count * samples_each / _SAMPLES_AT_ONCE)
    if runs <= 1:
        return [(slice(None), ground)]
    slices = (slice(run * count // runs, (run + 1) * count // runs) for run in range(runs))
    return [(these, ground[these]) for these in slices]


def _resting_shares(places: Floats) -> Floats:
    """Each wheel's share of the weight on the flat: positive, balanced, and as even as that allows.

    These are the shares of greatest entropy, exp(places · bias) normalised; Newton's method finds the bias.
    """
    bias = np.zeros(2)
    for _ in range(200):
        shares = np.exp(places @ bias)
        shares /= shares.sum()
        centre = shares @ places
        step = np.linalg.solve((places - centre).T * shares @ (places - centre), centre)
        if abs(centre).max() < 1e-13:
            break
        bias -= step / max(1.0, abs(places @ step).max())
    return shares
