"""How steep a slope a vehicle can stand on, and how far it is from that.

On a slope the weight's line meets the ground downhill of the body's origin, at the centre of pressure. The
low springs give, so the hull leans more than the ground does, and tips sooner than a rigid one would.

This is worked out once for each vehicle. The centre of pressure is moved outwards in steps, in many
directions, and each step gives the slope that would put it there. The steepest slope is where it tips.
"""

import numpy as np

from sim.arrays import Floats
from sim.vehicles.contact.chassis import STEADYING, Chassis, chassis_of
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_DIRECTIONS = 16  # evenly spread; those square to the sides of the wheels' polygon are added
_STEPS = np.linspace(0.3, 0.998, 24)  # of the way to that polygon; at 1 the hull would balance on an edge
_ROUNDS = 5


class Tipping:
    """A vehicle's limits, in each of several directions of its own plan."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._chassis = chassis = chassis_of(vehicle)
        plan = vehicle.hubs[:, :2]
        self._outward = _directions(plan)  # (directions, 2)
        rays = np.vstack([self._outward, plan[np.hypot(*plan.T) > 0]]).T
        rays /= (self._outward @ rays / (self._outward @ plan.T).max(axis=1, keepdims=True)).max(axis=0)
        pressure = rays[:, None] * _STEPS[:, None]  # (2, steps, rays)

        along, square = self._slopes(*_standing_on_a_plane(chassis, pressure.reshape(2, -1)))
        steepness = -square.reshape(pressure.shape[1:])
        stable = (np.arange(len(_STEPS))[:, None] <= steepness.argmax(axis=0)).ravel()
        self._angles = np.arctan2(along, square)[:, stable].max(axis=1, keepdims=True)
        furthest = (self._outward @ pressure.reshape(2, -1))[:, stable].max(axis=1, keepdims=True)
        self._limits = self._outward / furthest

    def held(self, pressure: Floats) -> Floats:
        """Centres of pressure (2, vehicles), drawn in where they would overturn the vehicle."""
        return pressure / np.maximum((self._limits @ pressure).max(axis=0), 1.0)

    def margin(self, vertical: Floats, travel: Floats) -> Floats:
        """Radians that the ground could tilt further, in the worst direction; shape (vehicles,).

        `vertical` (3, vehicles) is the world's up in the body's frame, and `travel` is (wheels, vehicles).
        """
        along, square = self._slopes(vertical, travel)
        sines = square * np.sin(self._angles) - along * np.cos(self._angles)
        return np.arcsin(sines.min(axis=0).clip(-1.0, 1.0))

    def _slopes(self, vertical: Floats, travel: Floats) -> tuple[Floats, Floats]:
        """Gravity's share along the wheels' plane in each direction, and its share square to that plane."""
        _, rise_ahead, rise_left = self._chassis.plane_fit @ travel
        gradient = np.array([-rise_left, rise_ahead])
        rise = self._outward @ gradient
        along = -(self._outward @ vertical[:2] + rise * vertical[2]) / np.sqrt(1 + rise * rise)
        square = (vertical[2] - (gradient * vertical[:2]).sum(axis=0)) / np.sqrt(
            1 + (gradient**2).sum(axis=0)
        )
        return along, square


tipping_of = per_vehicle(Tipping)


def _directions(plan: Floats) -> Floats:
    """Unit vectors, shape (directions, 2): an even fan, and the outward normals of the wheels' polygon."""
    sides = (plan[:, None] - plan).reshape(-1, 2)
    normals = np.column_stack([sides[:, 1], -sides[:, 0]])
    starts = np.tile(plan, (len(plan), 1))
    outermost = (normals @ plan.T).max(axis=1) <= (normals * starts).sum(axis=1) + 1e-9
    x, y = normals[outermost & normals.any(axis=1)].T
    turns = np.concatenate([np.arctan2(y, x) / (2 * np.pi), np.arange(_DIRECTIONS) / _DIRECTIONS])
    angles = 2 * np.pi * np.unique(turns.round(9) % 1)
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
        loads = (chassis.on_wheels.stiffness * np.maximum(depths, 0.0)).reshape(2, wheels, -1).sum(axis=0)
        vertical = np.vstack([-pressure, chassis.mass_above_supports(travel, loads)])
        vertical /= np.linalg.norm(vertical, axis=0)
    return vertical, travel
