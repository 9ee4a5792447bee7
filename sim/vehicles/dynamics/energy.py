"""The energy budget: no vehicle gains energy which its engine did not give. Energies are in J/kg.

The suspension only lifts. So a hull that is wedged in steep ground is pushed up, and that push would become
a speed. To prevent it, each vehicle carries a budget, which only the engine can raise.
"""

import math

import numpy as np

from sim.arrays import ZERO, Floats
from sim.vehicles.contact.chassis import chassis_of
from sim.vehicles.dynamics.controls import TICK, Amount
from sim.vehicles.dynamics.driving import in_gear, pivot, steepest_climb
from sim.vehicles.dynamics.motion import GRAVITY, Motion, Stance
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.dynamics.suspension import suspension_of
from sim.vehicles.spec.definition import Vehicle, per_vehicle

# Speed and height are stepped apart, so their sum wavers a little. The budget stays this far above it.
_HEADROOM = 0.05 * GRAVITY
_KINETIC_HEADROOM = 0.04  # share


def potential(vehicle: Vehicle, stance: Stance, gravity: str) -> Floats:
    """Of the height and the springs."""
    squeeze, level = stance.travel + chassis_of(vehicle).droop, np.cos(stance.attitude[1:])
    springs = _half_stiffness(vehicle).dot(squeeze * squeeze)
    upness = level[0] * level[1]  # on a slope the springs lean, and so lift further than they extend
    return np.asarray(
        GRAVITY * (stance.attitude[0] + springs / (upness**2 if gravity == "vertical" else upness))
    )


def kinetic(vehicle: Vehicle, motion: Motion, stance: Stance) -> Floats:
    ahead, sideways = motion.speed * np.cos(motion.grade), motion.slip
    if steering_of(vehicle).pivot:
        sideways = sideways + motion.yaw_rate * pivot(vehicle, motion)
    bouncing = suspension_of(vehicle).spread.dot(stance.rates * stance.rates)
    return np.asarray((ahead * ahead + sideways * sideways + bouncing) * 0.5)


def budget_over(stored: Floats, moving: Floats) -> Floats:
    """The highest that the budget can be over this potential and kinetic energy."""
    return stored + moving * (1 + _KINETIC_HEADROOM) + _HEADROOM


def work(
    vehicle: Vehicle, start: Motion, end: Motion, stance: Stance, throttle: Amount, grip: float
) -> Floats:
    """The most that the engine can have given on the way; without it, the least that friction took.

    `grip` is the best that this ground has.
    """
    handling = vehicle.handling
    distance = abs(end.place - start.place) / np.cos(end.grade)
    engine = max(handling.acceleration, GRAVITY * math.sin(steepest_climb(handling, grip)))
    done = distance * (engine * in_gear(throttle))
    if np.count_nonzero(throttle) < len(done):
        done -= distance * (throttle == ZERO) * (handling.coasting / 2)
    if steering_of(vehicle).by_sides:
        done += abs(end.yaw_rate * end.steer) * (engine * vehicle.reach * TICK)
    return np.asarray(done * stance.grounded)


def capped(
    vehicle: Vehicle, motion: Motion, stance: Stance, climb_before: Floats, most: Floats
) -> tuple[Motion, Stance]:
    """With at most this kinetic energy. A climb or fall that the slope does not explain goes first."""
    rates = stance.rates.copy()
    following = np.where(stance.grounded, motion.speed * np.sin(stance.support_plane[0]), rates[0])
    explained = np.where(rates[0] > 0, np.maximum(np.maximum(following, climb_before), 0.0), -following)
    excess = np.maximum(kinetic(vehicle, motion, stance) - most, 0.0)
    least = np.maximum(np.sqrt(np.maximum(rates[0] ** 2 - 2 * excess, 0.0)), explained)
    rates[0] = np.clip(rates[0], -least, least)
    stance = stance._replace(rates=rates)
    kept = np.sqrt(np.clip(most / (kinetic(vehicle, motion, stance) + 1e-30), 0.0, 1.0))
    yaw_rate = motion.yaw_rate * (kept if steering_of(vehicle).pivot else 1.0)
    slowed = motion._replace(speed=motion.speed * kept + 0.0, slip=motion.slip * kept, yaw_rate=yaw_rate)
    return slowed, stance._replace(rates=rates * kept)


@per_vehicle
def _half_stiffness(vehicle: Vehicle) -> Floats:
    """Of each spring, in weights per metre."""
    chassis = chassis_of(vehicle)
    return chassis.shares / chassis.droop[:, 0] / 2
