"""The weight, as the force and the two moments that a hull's supports must bear.

Under "body" gravity it acts along the body's own z, so a vehicle sits square on any plane. Under "vertical"
gravity it acts straight down from the centre of mass. The springs then bear only its share along the body's
z. Friction bears the rest, down at the ground, which shifts the load towards the low wheels.
"""

import math

import numpy as np

from sim.arrays import Floats
from sim.vehicles.contact.chassis import MAX_TILT, STEADYING, chassis_of, upright
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.spec.definition import Vehicle, per_vehicle

GRAVITIES = ("body", "vertical")
BODY_WEIGHT = np.array([[1.0], [0.0], [0.0]])  # through the origin, so with no moment
_FADE = math.radians(4)  # a hull cannot lean past MAX_TILT, so the moment fades out over this last part
_FAR_FROM_FADING = math.cos(math.radians(56))


def vertical_weight(
    vehicle: Vehicle,
    vertical: Floats,
    mass_height: Floats,
    sway: Floats | float = 0.0,
    planted: Floats | float = 1.0,
) -> Floats:
    """The `weight` for `Supports.balance`, shape (3, vehicles), in weights and weight-metres.

    `vertical` (3, vehicles) is the world's up in the body's frame, and `mass_height` comes from
    `Chassis.mass_above_supports`. `sway` (2, vehicles) is the metres by which bends and braking shift the
    load to the right and ahead. The moment stops growing before it would lift a wheel off a plane, and
    sooner for a hull that is not fully `planted`.
    """
    upness = vertical[2]
    pressure = tipping_of(vehicle).held((sway - vertical[:2] * mass_height) / upness, planted)
    moment = upness * _moment_share(vertical)
    return np.array([upness, moment * pressure[1], -moment * pressure[0]])


def lean_stiffness(weight: Floats, vertical: Floats) -> Floats:
    """The `inertia` for `Supports.balance` at rest. A fading moment resists a turn as a spring would."""
    share = _moment_share(vertical)
    if not np.count_nonzero(share < 1):
        return STEADYING
    turn = (share < 1) * np.sqrt(weight[1] ** 2 + weight[2] ** 2) / (_FADE * share + 1e-9)
    return STEADYING + np.array([np.zeros_like(turn), turn, turn])


def _moment_share(vertical: Floats) -> Floats | float:
    if not np.count_nonzero(vertical[2] <= _FAR_FROM_FADING):
        return 1.0
    pitch, roll = np.arcsin(vertical[1].clip(-1.0, 1.0)), np.arctan2(vertical[0], vertical[2])
    return ((MAX_TILT - np.sqrt(pitch * pitch + roll * roll)) / _FADE).clip(0.01, 1.0)


def leaning(vehicle: Vehicle, pitch: Floats, roll: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Roughly how a hull stands on a plane of that pitch and roll: its rise, pitch, roll, travel and loads.

    The lean adds to the moment, which adds to the lean. Following that here, with no ground to measure,
    saves the solver a pass or two.
    """
    chassis = chassis_of(vehicle)
    springs, levers, compliance = _springs_of(vehicle)
    now, mass_height = (pitch, roll), np.array(vehicle.mass_height)
    for _ in range(3):
        (sin_pitch, sin_roll), (cos_pitch, cos_roll) = (
            np.sin(now, dtype=np.float32),
            np.cos(now, dtype=np.float32),
        )
        vertical = np.array([-cos_pitch * sin_roll, sin_pitch, cos_pitch * cos_roll])
        move = compliance @ (BODY_WEIGHT - vertical_weight(vehicle, vertical, mass_height))
        now = upright(pitch + move[1] / cos_roll, roll + move[2])
        travel = chassis.within_limits(-levers @ move)
        loads = springs * (travel + chassis.droop)
        mass_height = chassis.mass_above_supports(travel, loads)
    return move[0] / vertical[2], *now, travel, loads


@per_vehicle
def _springs_of(vehicle: Vehicle) -> tuple[Floats, Floats, Floats]:
    """Their stiffness, their levers, and the hull's move for each unit of force and moment."""
    supports, wheels = chassis_of(vehicle).on_wheels, len(vehicle.wheels)
    springs, levers = supports.stiffness[:wheels], supports.levers[:wheels]
    return springs, levers, np.linalg.inv(levers.T @ (springs * levers))
