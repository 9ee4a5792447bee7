"""How steep a slope a vehicle can stand on, and how far it is from that.

On a slope the weight's line meets the ground downhill of the body's origin, at the centre of pressure. The
low springs give, so the hull leans more than the ground does, and tips sooner than a rigid one would.

This is worked out once for each vehicle. The centre of pressure is moved outwards in steps, in many
directions, and each step gives the slope that would put it there. The steepest slope is where it tips.

A vehicle never does tip. Its centre of pressure is held inside the kern: the part of the wheels' polygon from
which every spring still gets some of the load.
"""

import numpy as np

from sim.arrays import Floats, Points
from sim.vehicles.contact.balance import solve
from sim.vehicles.contact.chassis import STEADYING, Chassis, chassis_of
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_RAYS = 48  # evenly spread round the origin; one towards each corner of the wheels' polygon is added
_SIDES = 16  # of the polygon that holds the centre of pressure, besides those of the wheels' own
_STEPS = np.linspace(0.3, 0.998, 24)  # of the way to that polygon; at 1 the hull would balance on an edge
_ROUNDS = 5
_LEAST_LOAD = 0.008  # of its load on the flat, that a wheel keeps on any plane
_NO_LIMIT = 100.0  # g
_LIFTED = 0.03  # rad by which a hull has tipped onto one side's wheels when none of its lean is left
_POSES_AT_ONCE = 512


class Tipping:
    """A vehicle's limits. A tilt is a vector in its plan: downhill, and as long as the slope's angle."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._chassis = chassis = chassis_of(vehicle)
        self._levers = levers = chassis.on_wheels.levers[: len(vehicle.wheels)].T
        self._products = (levers[:, None] * levers).reshape(9, -1)

        plan = vehicle.hubs[:, :2]
        corners, normals = _polygon(plan)
        outward, rays = _fan(normals, _SIDES), _fan(corners, _RAYS).T
        rays /= (outward @ rays / (outward @ plan.T).max(axis=1, keepdims=True)).max(axis=0)
        pressure = (rays[:, None] * _STEPS[:, None]).reshape(2, -1)
        tilts = self._tilts(*_standing_on_a_plane(chassis, pressure)).reshape(2, len(_STEPS), -1)
        steepest = np.hypot(*tilts).argmax(axis=0)

        stable = (np.arange(len(_STEPS))[:, None] <= steepest).ravel()
        # On a plane a wheel's load is its share * (1 + place · spread⁻¹ · centre of pressure).
        kern = -np.linalg.solve(plan.T * chassis.shares @ plan, plan.T).T / (1 - _LEAST_LOAD)
        self._limits = np.vstack([kern, outward / (outward @ pressure[:, stable]).max(axis=1, keepdims=True)])

        # For each side of the polygon, the wheels that would lift if the hull tipped over it.
        edges = _fan(normals, 0)
        inward = (edges @ plan.T).max(axis=1, keepdims=True) - edges @ plan.T
        lifting = inward > 0.1 * inward.max(axis=1, keepdims=True)
        self._per_gap = np.where(lifting, 1 / (inward + 1e-9), np.nan)  # rad of tipping for a metre of gap

        # The tilts at which it tips make a closed outline, which is not convex where the springs are soft.
        outline = tilts[:, steepest, np.arange(len(steepest))]
        self._outline = outline[:, np.arctan2(outline[1], outline[0]).argsort()]
        self._sides = np.roll(self._outline, -1, axis=1) - self._outline
        self._bearings = np.arctan2(self._outline[1], self._outline[0])

        # Inside that outline lies a polygon like the wheels' own, here in rise per metre.
        angles = np.hypot(*self._outline)
        reached = edges @ (self._outline * np.tan(angles) / angles)
        beyond = (reached / (edges @ plan.T).max(axis=1, keepdims=True)).argmax(axis=0)
        nearest = np.where(beyond == np.arange(len(edges))[:, None], reached, reached.max()).min(axis=1)
        self._safe = (edges @ (1, -1j) / nearest)[:, None]

    def held(self, pressure: Floats, planted: Floats | float) -> Floats:
        """Centres of pressure (2, vehicles), drawn in to the share `planted` of the kern."""
        return pressure * (planted / np.maximum(self._limits.dot(pressure).max(axis=0), planted + 1e-30))

    def planted(self, gaps: Floats) -> Floats:
        """1 for a hull that stands, falling to 0 for one that has tipped onto a line of its wheels.

        `gaps` (wheels, vehicles) are the metres by which the wheels hang above the ground.
        """
        lifted = np.fmin.reduce(self._per_gap[..., None] * gaps, axis=1).max(axis=0)
        return np.maximum(1 - lifted / _LIFTED, 0.0)

    def spare(self, downhill: Points, way: Points | complex, reserve: float) -> Floats:
        """The acceleration in g along the unit `way` that leaves `reserve` g before it would tip.

        Both are right + i ahead. `downhill` is as long as the slope's rise per metre.
        """
        room, rate = 1 - reserve * abs(self._safe) - (self._safe * downhill).real, -(self._safe * way).real
        rise = np.where(rate > 1e-6, room / np.maximum(rate, 1e-6), _NO_LIMIT).min(axis=0)
        return rise / np.hypot(1, abs(downhill))  # on a slope, less of the weight presses it down

    def downhill(self, vertical: Floats, travel: Floats) -> Points:
        """The slope under the wheels, as `spare` takes it. The arguments are those of `margin`."""
        right, ahead = self._tilts(vertical, travel)
        angle = np.hypot(right, ahead) + 1e-30
        return (right + 1j * ahead) * np.tan(np.minimum(angle, 1.5)) / angle

    def margin(self, vertical: Floats, travel: Floats, push: Floats | float = 0.0) -> Floats:
        """Radians that the ground could tilt further, in the worst direction; shape (vehicles,).

        `vertical` (3, vehicles) is the world's up in the body's frame, and `travel` is (wheels, vehicles).
        `push` (2, vehicles) is the acceleration along the ground, to the right and ahead, in g.
        """
        margins, push = np.empty(vertical.shape[1]), np.broadcast_to(push, vertical[:2].shape)
        for first in range(0, len(margins), _POSES_AT_ONCE):
            part = slice(first, first + _POSES_AT_ONCE)
            tilts = self._tilts(vertical[:, part], travel[:, part], push[:, part])
            margins[part] = self._depth_in_outline(tilts)
        return margins

    def _depth_in_outline(self, tilts: Floats) -> Floats:
        """The distance to the nearest side; negative outside."""
        x, y = tilts[:, None] - self._outline[..., None]
        side_x, side_y = self._sides[..., None]
        along = ((x * side_x + y * side_y) / (side_x**2 + side_y**2 + 1e-30)).clip(0.0, 1.0)
        distance = np.sqrt(((x - along * side_x) ** 2 + (y - along * side_y) ** 2).min(axis=0))
        facing = np.searchsorted(self._bearings, np.arctan2(tilts[1], tilts[0])) - 1
        each = np.arange(len(facing))
        return np.copysign(
            distance, side_x[facing, 0] * y[facing, each] - side_y[facing, 0] * x[facing, each]
        )

    def _tilts(self, vertical: Floats, travel: Floats, push: Floats | float = 0.0) -> Floats:
        """Of the plane through the wheels, shape (2, vehicles)."""
        # A wheel counts by its load. One that hangs says nothing of the ground, unless no others do.
        weights = self._chassis.shares[:, None] * np.maximum(1 + travel / self._chassis.droop, 1e-7)
        weights /= weights.sum(axis=0)
        _, rise_ahead, rise_left = solve(self._products @ weights, self._levers @ (weights * travel))
        normal = np.array([rise_left, -rise_ahead, np.ones_like(rise_left)])
        normal /= np.sqrt((normal * normal).sum(axis=0))

        # The vertical, turned by the shortest rotation that takes the plane's normal to the body's z.
        upness = (vertical * normal).sum(axis=0)
        uphill = vertical[:2] - normal[:2] * (upness + vertical[2]) / (1 + normal[2])
        uphill += push  # speeding up loads the wheels just as facing uphill does
        sine = np.sqrt((uphill * uphill).sum(axis=0))
        return uphill * (-np.arctan2(sine, upness) / (sine + 1e-30))


tipping_of = per_vehicle(Tipping)


def _polygon(plan: Floats) -> tuple[Floats, Floats]:
    """Points on the convex polygon round the wheels, and the outward normals of its sides; each (n, 2)."""
    sides = (plan[:, None] - plan).reshape(-1, 2)
    normals, starts = np.column_stack([sides[:, 1], -sides[:, 0]]), np.tile(plan, (len(plan), 1))
    outermost = (normals @ plan.T).max(axis=1) <= (normals * starts).sum(axis=1) + 1e-9
    outermost &= normals.any(axis=1)
    return starts[outermost], normals[outermost]


def _fan(vectors: Floats, count: int) -> Floats:
    """Unit vectors, shape (n, 2): along each of these, and `count` more that are evenly spread."""
    turns = np.append(np.arctan2(vectors[:, 1], vectors[:, 0]) / (2 * np.pi), np.arange(count) / count)
    angles = 2 * np.pi * np.array(sorted(set(((turns % 1).round(9) % 1).ravel().tolist())))
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _standing_on_a_plane(chassis: Chassis, pressure: Floats) -> tuple[Floats, Floats]:
    """The vertical that puts the centre of pressure there, and the travel at which each wheel touches."""
    wheels, count = len(chassis.shares), pressure.shape[1]
    depths = np.vstack([chassis.droop, -chassis.bump]).repeat(count, axis=1)
    levers = np.array([np.ones(count), pressure[1], -pressure[0]])
    vertical = np.array([[0.0], [0.0], [1.0]])
    for _ in range(_ROUNDS):  # on a steeper slope the springs bear less of the weight, and so sag less
        _, depths = chassis.on_wheels.balance(depths, levers * vertical[2], STEADYING)
        travel = depths[:wheels] - chassis.droop
        loads = chassis.on_wheels.shares(depths).reshape(2, wheels, -1).sum(axis=0)
        vertical = np.vstack([-pressure, chassis.mass_above_supports(travel, loads)])
        vertical /= np.linalg.norm(vertical, axis=0)
    return vertical, travel
