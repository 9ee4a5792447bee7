"""The hull's height, pitch and roll in time, under `sprung` contact.

Each tick the hull first coasts on at its present rates. Then it makes the move that balances its weight
and its inertia on the supports, as in `balance`. That is an implicit Euler step: it is stable however
stiff the bump stops are, and they give back almost none of the energy that they take.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import ONE, ZERO, Bools, Floats, clamp, gather, scatter, which
from sim.vehicles.contact.chassis import MAX_TILT, Chassis, Touch, chassis_of, upright
from sim.vehicles.contact.gravity import vertical_weight
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import body_axes
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.dynamics.controls import TICK, Amount
from sim.vehicles.dynamics.motion import GRAVITY, Motion, Stance, frame_of, support_plane_of, traction_of
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_STOP_GIVE = 0.0001  # m under the weight; a hard landing is a hundred times the weight
_TRUSTED_MOVE = 0.06  # m; after a longer move the wheels are over other ground, and are measured again
_MOST_PASSES = 5
_GREATEST_TURN = math.radians(5)  # in a tick; a landing that would turn the hull further lifts it instead
_TURNS, _RIGID = np.array([[False], [True], [True]]), 1e9  # the inertia of a hull that may turn no more
_RESERVE = 0.2  # of the kern that is left unused on the move, so that the hull's rocking lifts no wheel
_REPLANTING = 0.7  # s in which the lean comes back; any faster, and it would rock the hull up again
_FASTEST_SPIN = 3.0  # rad/s that a blow may leave in pitch or roll
_AIR_LEVELLING = 3.0  # rad/s; how briskly a flying hull turns to meet the ground below
_AIR_TRIM = 0.12  # rad by which full throttle raises the nose in flight, and the brake lowers it

SHEER = math.tan(MAX_TILT)  # rise per metre; no hull can lie on a steeper face
_LIP = 0.001  # m; a point this near to the top edge of a face rests on the ground above it


class _Hulls(NamedTuple):
    """Hulls on their way to this tick's balance."""

    frame: Floats  # (3, 4, hulls), as `Chassis` takes it
    sheer: Bools  # whether there is ground near that is steeper than `SHEER`
    yaw: Floats
    attitude: Floats  # (3, hulls)
    turned: Floats  # (2, hulls): rad of pitch and roll since the last tick
    travel: Floats  # (wheels, hulls)
    slack: Floats  # (wheels, hulls): m of squeeze at zero travel, for spring and damper together
    load: Floats  # (3, hulls): the force and moments still to be borne
    inertia: Floats  # (3, hulls)


class _Contact(NamedTuple):
    """What one pass finds. Forces are in weights."""

    again: Bools  # whether it moved so far, or was so held back, that it needs another pass
    reach: Floats  # (wheels, hulls): the travel at which each rim would touch, within its limits or not
    sines: Floats  # (wheels, hulls)
    loads: Floats  # (wheels, hulls)
    hard_force: Floats  # on the bump stops and skids together
    traction: Floats
    mass_height: Floats
    clearance: Floats
    skid_loads: NDArray[np.object_]


class Suspension:
    """A vehicle's springs and dampers, and the inertia that they carry."""

    def __init__(self, vehicle: Vehicle) -> None:
        self._chassis = chassis = chassis_of(vehicle)
        self._wheels = len(vehicle.wheels)
        self._trusted_move = min(_TRUSTED_MOVE, float(chassis.radii.min()) / 5)

        # Over one tick a damper is a stiffer spring whose slack length follows the wheel's last travel.
        frequency = np.sqrt(GRAVITY / chassis.droop)
        firmness = 1 + 2 * vehicle.handling.damping / (frequency * TICK)
        self._slack, self._slack_per_travel = chassis.droop / firmness, 1 - 1 / firmness
        self._on_wheels, self._on_skids = chassis.supports(firmness[:, 0], _STOP_GIVE)
        self._levers = self._on_wheels.levers[: self._wheels]
        self._skid_levers = self._on_skids.levers[2 * self._wheels :].astype(np.float32)

        # The mass is spread like the wheels' loads, so the hull pitches and rolls about as fast as it heaves.
        self.spread: Floats = chassis.shares @ self._levers**2 * (1.0, 1.2, 1.0)
        """The inertia of lift, pitch and roll for each kilogram."""
        self._inertia = self.spread[:, None] / (GRAVITY * TICK**2)

        # Sway is kept to half of what would lift the wheels of one end or side.
        most = np.sqrt(self.spread[1:, None]) / 2
        self._sway_limits = -most, most

    def step(
        self,
        ground: LocalGround,
        sheer: Bools,
        motion: Motion,
        before: Stance,
        push: Floats,
        trim: Amount,
        gravity: str,
    ) -> tuple[Stance, Floats]:
        """Follow the ground to `motion`'s place. Also gives the m/s of fall that stops and skids took.

        `push` (2, hulls) is the tyres' acceleration ahead and to the left. `trim` runs from -1 to 1.
        """
        chassis = self._chassis
        hulls = self._coasted(ground, sheer, motion, before, push, gravity)
        weight = hulls.load[0]
        hulls, contact = self._balanced(ground, hulls, weight, _MOST_PASSES)

        attitude, travel = hulls.attitude, hulls.travel
        rates = (attitude - before.attitude) / TICK
        rates[1:] = clamp(rates[1:], -_FASTEST_SPIN, _FASTEST_SPIN)
        borne = contact.loads.sum(axis=0) + contact.hard_force
        grounded = borne > ZERO
        if np.count_nonzero(grounded) < len(grounded):
            error = support_plane_of(chassis, attitude, contact.reach) - attitude[1:]
            error[0] += _AIR_TRIM * trim
            # A critically damped pull closes the error.
            rates[1:] += _AIR_LEVELLING * (_AIR_LEVELLING * error - 2 * rates[1:]) * TICK * ~grounded

        plane = support_plane_of(chassis, attitude, travel)
        # A hull that is light on its wheels, or has tipped onto two, leans less, and so drops back.
        planted = np.minimum(borne, ONE - _RESERVE * motion.moving)
        if gravity == "vertical" and np.count_nonzero(contact.reach < travel):
            # A hull that rears or leans lifts wheels, and is then steeper than the ground that it drives on.
            ground_plane = support_plane_of(chassis, attitude, contact.reach)
            plane = clamp(ground_plane, np.minimum(plane, ZERO), np.maximum(plane, ZERO))
            planted *= tipping_of(chassis.vehicle).planted(np.maximum(travel - contact.reach, ZERO))
        planted = np.minimum(planted, before.planted + (planted - before.planted) * (TICK / _REPLANTING))

        position = np.array([motion.place.real, motion.place.imag, attitude[0]])
        axes = body_axes(motion.yaw, attitude[1], attitude[2])
        _, contacts = chassis.wheel_points(position, axes, travel, contact.sines)
        stance = Stance(
            *(attitude, rates, plane, grounded, planted),
            *(contact.traction, contact.mass_height, travel, contact.loads, contacts),
            *(contact.clearance, contact.skid_loads),
        )
        return stance, np.maximum(contact.hard_force - 1.5, ZERO) * (GRAVITY * TICK)

    def _coasted(
        self, ground: LocalGround, sheer: Bools, motion: Motion, before: Stance, push: Floats, gravity: str
    ) -> _Hulls:
        """Where the hulls would be with no force on them, and the forces that they have to bear."""
        vehicle, attitude = self._chassis.vehicle, coasted(before)
        frame = frame_of(ground, motion, attitude)
        inertia = self._inertia.repeat(len(motion.yaw), axis=1)
        # The tyres' push makes the hull squat, dive and lean. In the air there is none.
        shift = clamp(push * (vehicle.handling.sway / GRAVITY), *self._sway_limits)
        back, right = shift[0], shift[1]
        if gravity == "vertical":
            vertical, sway = frame[2, :3].astype(np.float64), np.array([right, -back])
            load = vertical_weight(vehicle, vertical, before.mass_height, sway, before.planted)
        else:
            load = np.array([np.ones(len(back)), -back * before.grounded, -right * before.grounded])
            inertia[0] /= frame[2, 2]  # so that a tilted hull falls no faster
        slack, turned = self._slack - self._slack_per_travel * before.travel, (attitude - before.attitude)[1:]
        return _Hulls(frame, sheer, motion.yaw, attitude, turned, before.travel, slack, load, inertia)

    def _balanced(
        self, ground: LocalGround, hulls: _Hulls, weight: Floats, passes: int
    ) -> tuple[_Hulls, _Contact]:
        """Most hulls need one pass. Those that move far are measured again where they get to."""
        hulls, contact = self._pass(ground, hulls, weight)
        again = which(contact.again)
        if not again.size:
            return hulls, contact
        ground, some = ground[again], gather(hulls, again)
        some.frame[:, :3] = body_axes(some.yaw, some.attitude[1], some.attitude[2])
        some.frame[2, 3] = some.attitude[0] - ground.origin[2]
        if passes > 1:
            some, found = self._balanced(ground, some, weight[again], passes - 1)
        else:
            some, found = self._lifted_clear(ground, some, gather(contact, again))
        return scatter(hulls, again, some), scatter(contact, again, found)

    def _pass(self, ground: LocalGround, hulls: _Hulls, weight: Floats) -> tuple[_Hulls, _Contact]:
        """Measure, balance and move."""
        chassis, wheels, frame = self._chassis, self._wheels, hulls.frame
        touch, skids = _measured(chassis, ground, frame, hulls.travel, hulls.sheer)
        skids *= frame[2, 2]
        depths = np.concatenate([touch.travel + hulls.slack, touch.travel - chassis.bump])
        move, left = self._on_wheels.balance(depths, hulls.load, hulls.inertia)
        forces = self._on_wheels.stiffness * np.maximum(left, ZERO) / weight

        # Skids are many, so only the hulls that would press on one are balanced with them.
        # `@` would start threads for a product of this size, which stalls on a busy machine.
        sunk = skids - np.einsum("sk,kh->sh", self._skid_levers, move.astype(np.float32))
        scraping = which(sunk.max(axis=0) > 0.0)
        if scraping.size:
            depths = np.concatenate([depths[:, scraping], skids[:, scraping]])
            move[:, scraping], left = self._on_skids.balance(
                depths, hulls.load[:, scraping], hulls.inertia[:, scraping]
            )
            pressed = self._on_skids.stiffness * np.maximum(left, 0.0) / weight[scraping]
            forces[:, scraping], on_skids = pressed[: 2 * wheels], pressed[2 * wheels :]
            sunk[:, scraping] = left[2 * wheels :]

        turned, inertia = hulls.turned + move[1:], hulls.inertia
        turn = np.sqrt(turned[0] * turned[0] + turned[1] * turned[1])
        if np.count_nonzero(jolted := turn > 1.01 * _GREATEST_TURN):
            turned = turned * np.where(jolted, _GREATEST_TURN / np.maximum(turn, _GREATEST_TURN), 1.0)
            move[1:], inertia = turned - hulls.turned, np.where(jolted & _TURNS, _RIGID, inertia)
        z, pitch, roll = hulls.attitude[0], hulls.attitude[1], hulls.attitude[2]
        wanted = pitch + move[1] / np.cos(roll), roll + move[2]
        pitch, roll = upright(*wanted)
        attitude = np.array([z + move[0] / frame[2, 2], pitch, roll])
        relief = self._levers.dot(move)
        reach = touch.travel - relief
        travel = chassis.within_limits(reach)
        change = (abs(travel - hulls.travel) + abs(relief)).max(axis=0)
        again = (change >= self._trusted_move) | jolted | (pitch != wanted[0]) | (roll != wanted[1])

        loads, hard_force = forces[:wheels] + forces[wheels:], forces[wheels:].sum(axis=0)
        traction, mass_height = np.ones(len(z)), chassis.mass_above_supports(travel, loads)
        skid_loads = np.empty(len(z), object)
        if scraping.size:
            hard_force[scraping] += on_skids.sum(axis=0)
            traction[scraping] = traction_of(chassis.vehicle, loads[:, scraping], on_skids)
            mass_height[scraping] = chassis.mass_above_supports(
                travel[:, scraping], loads[:, scraping], on_skids
            )
            skid_loads[scraping] = np.fromiter(map(np.copy, on_skids.T), object)
        found = again, reach, touch.sines, loads, hard_force, traction, mass_height
        load = hulls.load + hulls.inertia * move
        moved = _Hulls(frame, hulls.sheer, hulls.yaw, attitude, turned, travel, hulls.slack, load, inertia)
        return moved, _Contact(*found, chassis.clearance(sunk), skid_loads)

    def _lifted_clear(self, ground: LocalGround, hulls: _Hulls, contact: _Contact) -> tuple[_Hulls, _Contact]:
        """A hull that is wedged, or at the greatest tilt, stands on whatever touches first."""
        chassis = self._chassis
        touch, skids = _measured(chassis, ground, hulls.frame, hulls.travel, hulls.sheer)
        lift = np.maximum(np.maximum(touch.depth.max(axis=0), skids.max(axis=0)), 0.0)
        hulls.attitude[0] += lift
        clearance = chassis.clearance((skids - lift) * hulls.frame[2, 2])
        return hulls, contact._replace(sines=touch.sines, clearance=clearance)


suspension_of = per_vehicle(Suspension)


def coasted(stance: Stance) -> Floats:
    """The attitude a tick later, if no force acts."""
    attitude = stance.attitude + stance.rates * TICK
    attitude[1], attitude[2] = upright(attitude[1], attitude[2])
    return attitude


def _measured(
    chassis: Chassis, ground: LocalGround, frame: Floats, travel: Floats, sheer: Bools
) -> tuple[Touch, Floats]:
    """The rims, and the skids' depths. `sheer` tells which hulls have such a face near them.

    Depths are measured vertically. A point that is a millimetre inside a cliff may then be metres deep, and
    the suspension would throw the hull up. So there it is given only the depth that it would have in a face
    as steep as `SHEER`. `barriers` pushes it out sideways.
    """
    touch, skids = chassis.touch(ground, frame, travel), chassis.skid_depths(ground, frame)
    if not (near := which(sheer)).size:
        return touch, skids
    ground, frame, travel, wheels = ground[near], frame[..., near], travel[:, near], len(travel)
    _, rims = chassis.wheel_points(frame[:, 3], frame[:, :3], travel, touch.sines[:, near])
    points = np.concatenate([rims[:2], chassis.skids @ frame[:2]], axis=1, dtype=np.float32)
    uphill = np.array(ground.slopes(points))
    slope = np.maximum(np.hypot(*uphill), SHEER)
    slope = np.minimum(slope, np.hypot(*ground.slopes(points + uphill * (_LIP / slope))))
    buried = np.concatenate([touch.depth[:, near], skids[:, near]]) > 0
    shares = SHEER / np.maximum(slope * buried, SHEER)

    # A wheel that slides towards a face meets it far sooner than its height above the face suggests.
    facing = frame[2, 2] - (uphill[:, :wheels] * frame[:2, 2, None]).sum(axis=0)
    soonest = abs(touch.depth[:, near]) / np.maximum(facing * (slope[:wheels] > SHEER), 1e-3)
    slide = (touch.travel[:, near] - travel) * shares[:wheels]
    touch.travel[:, near] = travel + clamp(slide, -soonest, soonest)
    touch.depth[:, near] *= shares[:wheels]
    skids[:, near] *= shares[wheels:]
    return touch, skids
