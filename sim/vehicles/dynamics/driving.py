"""How controls, slope and surface change speed and heading. This is the plan view; `suspension` adds height.

Every rule is continuous in the controls, so that a planner or a learner can follow its gradient. The one
exception is the side to which tracks turn, which changes as they begin to reverse.
"""

import math

import numpy as np

from sim.arrays import ONE, TINY, ZERO, Bools, Floats, Points, clamp, toward, turned_by, wrapped
from sim.vehicles.dynamics.controls import TICK, Amount, Controls
from sim.vehicles.dynamics.motion import GRAVITY, Motion, Stance
from sim.vehicles.dynamics.steering import Steering, steering_of
from sim.vehicles.spec.definition import Handling, Vehicle

_SLIP_RETURNED = 0.6  # share of a drift's energy that the tyres turn back into speed
_YAW_FADE = 2.0  # rad/s² in the air, so that a jump out of a bend does not become a spin
_IN_GEAR = 0.1  # throttle at which the parking brake is fully off, and the low gear fully in
_CREEP = 0.02  # share of the reverse speed, or of the throttle, that counts as hardly any

# The handbrake slide.
_SLIDE_SPEEDS = 3.0, 7.0  # m/s at which a slide becomes possible, and at which it can be a full one
_SLIDE_IN, _SLIDE_OUT = 5.0, 2.0  # shares of a full slide a second
_SLIDE_DRIFT = 0.5  # s that the direction of travel lags behind the heading in a full slide
_SLIDE_YAW_RATE = 1.6  # rad/s at full steer
_SLIDE_BRAKING = 0.3  # share of the braking that is left in a full slide


def drive(vehicle: Vehicle, motion: Motion, stance: Stance, controls: Controls, grip: Amount) -> Motion:
    """The speeds a tick later, in the same place. `grip` is 1 on plain ground."""
    handling, steering = vehicle.handling, steering_of(vehicle)
    steer = toward(motion.steer, controls.steer, TICK / handling.steer_time)
    brake, drift, slide = np.maximum(controls.brake, controls.handbrake), handling.drift / grip, motion.slide
    sliding = not steering.by_sides and (np.count_nonzero(controls.handbrake) or np.count_nonzero(slide))
    if sliding:
        slide = _tail_slide(motion, controls)
        brake = brake * (1 - (1 - _SLIDE_BRAKING) * slide * controls.handbrake)
        drift = drift + slide * np.maximum(_SLIDE_DRIFT - drift, 0.0)

    grade = stance.support_plane[0]
    speed, slip = _grip(motion.speed, motion.slip, drift)
    brake = np.maximum(brake, ONE - stance.traction)  # a belly on the ground is a brake
    climb = steepest_climb(handling, grip)
    speed = _roll(handling, speed, controls.throttle, brake, np.sin(grade), grip, climb)
    if np.count_nonzero(steep := too_steep(climb, stance.support_plane)):
        speed, slip = np.where(steep, _skid(motion, speed, slip, stance.support_plane, climb), (speed, slip))
    speed = _drag(handling, speed)

    if steering.by_sides:
        speed, wanted = _turn_by_sides(steering, handling, steer, speed, controls.throttle, grip)
    else:
        wanted = steering.yaw_rate(steer, speed, grip)
    if sliding:
        wanted += slide * (steer * np.maximum(abs(wanted), _SLIDE_YAW_RATE) - wanted)
    yaw_rate = toward(motion.yaw_rate, wanted * stance.traction, steering.yaw_acceleration * TICK)

    # Only loaded wheels steer. A hull on its belly stops turning at once, and a flying one slowly.
    on_ground = stance.grounded
    steers = on_ground
    if not steering.by_sides:
        steers = on_ground & ((steering.swivels.dot(stance.loads) > ZERO) | (stance.traction < ONE))
    if np.count_nonzero(steers) < len(steers):
        yaw_rate = np.where(steers, yaw_rate, toward(motion.yaw_rate, 0.0, _YAW_FADE * TICK))
        speed, slip, grade = np.where(
            on_ground, (speed, slip, grade), (motion.speed, motion.slip, motion.grade)
        )
    return Motion(motion.place, motion.yaw, speed, slip, yaw_rate, steer, grade, slide)


def advance(vehicle: Vehicle, motion: Motion) -> Motion:
    """The place a tick later. The heading turns and the velocity does not, which leaves some slip."""
    turn, level = motion.yaw_rate * TICK, np.cos(motion.grade)
    own, swing = motion.slip + 1j * (motion.speed * level), turned_by(turn)
    shift = own * TICK
    if steering_of(vehicle).pivot:
        shift = shift + (ONE - swing) * (1j * pivot(vehicle, motion))
    place, own = motion.place + shift * turned_by(motion.yaw), own / swing
    return Motion(place, wrapped(motion.yaw + turn), own.imag / level, own.real, *motion[4:])


def pivot(vehicle: Vehicle, motion: Motion) -> Floats:
    """The y about which each hull turns. In a slide that is its middle, so the tail swings out."""
    return steering_of(vehicle).pivot * (ONE - motion.slide)


def land(motion: Motion, before: Stance, after: Stance) -> Motion:
    """Keep the part of a flight's velocity that runs along the ground. The springs take the rest."""
    landing = after.grounded > before.grounded
    if not np.count_nonzero(landing):
        return motion
    grade = after.support_plane[0]
    speed = motion.speed * np.cos(motion.grade) * np.cos(grade) + before.rates[0] * np.sin(grade)
    return motion._replace(
        speed=np.where(landing, speed, motion.speed), grade=np.where(landing, grade, motion.grade)
    )


def slowed(motion: Motion, loss: Floats) -> Motion:
    """With `loss` m/s less speed, but never turned back."""
    return motion._replace(speed=toward(motion.speed, ZERO, loss)) if np.count_nonzero(loss) else motion


def steepest_climb(handling: Handling, grip: Amount) -> Amount:
    """In radians. Its tangent is the coefficient of friction, which the grip scales."""
    return np.arctan(math.tan(handling.climb) * grip)


def too_steep(climb: Amount, plane: Floats) -> Bools:
    level = np.cos(plane)
    return np.asarray(level[0] * level[1] < np.cos(climb))


def downhill_of(grade: Floats, bank: Floats) -> Points:
    """The way down a plane, as right + i ahead. It is as long as the plane's rise per metre."""
    return np.tan(bank) - 1j * np.tan(grade) / np.cos(bank)


def in_gear(throttle: Amount) -> Amount:
    """From 0 with no throttle to 1."""
    return np.minimum(abs(throttle) / _IN_GEAR, ONE)


def _roll(
    handling: Handling,
    speed: Floats,
    throttle: Amount,
    brake: Floats,
    rise: Floats,
    grip: Amount,
    climb: Amount,
) -> Floats:
    """The speed after engine, brakes and slope. It stops at zero, so a parked vehicle stays parked."""
    way = np.copysign(ONE, np.where(speed, speed, throttle))
    pace, throttle, rise = abs(speed), throttle * way, rise * way
    brake, throttle = np.maximum(brake, -throttle), np.maximum(throttle, ZERO)
    gear, acceleration = in_gear(throttle), handling.acceleration * np.minimum(grip, ONE)

    # The throttle sets the speed at which the engine's pull runs out: pull = most * (1 - (pace / aim)²).
    # It is limited so that one tick cannot pass that speed, or a slow robot would shake.
    top = np.where(way > ZERO, handling.top_speed, handling.reverse_speed)
    aim = throttle * top
    gain = np.minimum(acceleration * (aim + pace) / (top * aim + TINY), 1 / TICK)
    pull = np.maximum((aim - pace) * gain, -handling.coasting)

    # Uphill a low gear helps, just so much that the steepest climb takes all the pull.
    # Downhill a parking brake holds a vehicle that is out of gear and hardly moving.
    uphill = GRAVITY + gear * (acceleration / np.sin(climb) - GRAVITY)
    downhill = GRAVITY * clamp(pace / (_CREEP * handling.reverse_speed) - ONE, gear, ONE)
    net = pull - np.where(rise > ZERO, uphill, downhill) * rise

    if np.count_nonzero(brake):  # brakes hold on any slope that can be climbed, however weak they are
        braking = handling.braking * grip
        braked = np.minimum(-braking - GRAVITY * rise, -braking / 4)
        net += brake * (np.minimum(braked, net) - net)
    pace = pace + net * TICK
    return np.asarray(way * pace * (pace > 1e-9) + ZERO)  # adding zero turns -0.0 into 0.0


def _grip(speed: Floats, slip: Floats, drift: Amount) -> tuple[Floats, Floats]:
    """The tyres bring the way of travel round to the heading."""
    if not np.count_nonzero(slip):
        return speed, slip
    size = abs(slip)
    left = slip * (drift / (drift + TICK)) * (size > 1e-3)
    returned = _SLIP_RETURNED * (slip * slip - left * left) * (abs(speed) > size)
    return np.copysign(np.sqrt(speed * speed + returned), speed), left


def _tail_slide(motion: Motion, controls: Controls) -> Floats:
    """The handbrake starts a slide. Throttle and steering into the bend hold it; steering out catches it."""
    slowest, full = _SLIDE_SPEEDS
    possible = clamp((np.hypot(np.maximum(motion.speed, 0), motion.slip) - slowest) / (full - slowest), 0, 1)
    into_bend = controls.steer * clamp(motion.slip, -1.0, 1.0)
    held = motion.slide * clamp(2 * into_bend, 0.0, 1.0) * clamp(2 * controls.throttle, 0.0, 1.0)
    wanted = np.maximum(controls.handbrake * np.minimum(2 * abs(controls.steer), 1.0), held)
    wanted = np.minimum(wanted, possible * (motion.speed > 0))
    catching = _SLIDE_OUT * (1 + np.maximum(-into_bend, 0.0))
    return clamp(wanted, motion.slide - catching * TICK, motion.slide + _SLIDE_IN * TICK)


def _skid(motion: Motion, speed: Floats, slip: Floats, plane: Floats, climb: Amount) -> tuple[Floats, Floats]:
    """On too steep a slope, as near to this speed and slip as friction allows.

    At the steepest climb friction just holds the weight, so a slide comes on gradually beyond it.
    """
    lengthwise, across = np.cos(plane)  # slip is measured on the level, and speed along the ground
    pressing = lengthwise * across * (GRAVITY * TICK)
    falling = motion.slip / across + 1j * motion.speed + downhill_of(*plane) * pressing
    friction, needed = np.tan(climb) * pressing, slip / across + 1j * speed - falling
    velocity = falling + needed * (friction / np.maximum(abs(needed), friction))
    return velocity.imag, velocity.real * across


def _drag(handling: Handling, speed: Floats) -> Floats:
    """The speed after drag. It acts only above the top speed, so that a descent is faster but no runaway."""
    top = clamp(speed, -handling.reverse_speed, handling.top_speed)
    if not np.count_nonzero(speed - top):
        return speed
    excess = np.maximum(speed * speed / (top * top + 1e-30) - 1, 0.0)
    return toward(speed, top, np.minimum(handling.acceleration * excess, GRAVITY) * TICK)


def _turn_by_sides(
    steering: Steering, handling: Handling, steer: Floats, speed: Floats, throttle: Amount, grip: Amount
) -> tuple[Floats, Floats]:
    """The speed and the wanted yaw rate. The outer side can go no faster than the top speed."""
    if not np.count_nonzero(steer):
        return speed, steer
    # Nearly on the spot, the throttle and not the speed says whether reversing is meant.
    share = speed / handling.reverse_speed
    side = steer
    if np.count_nonzero(share <= _CREEP):
        reversing = np.where(abs(share) > _CREEP, share, throttle) <= -_CREEP
        side = np.where(reversing, -steer, steer)
    yaw_rate = steering.yaw_rate(side, abs(speed), grip)

    # Out of gear it spins as fast as its file says. In gear, the turn leaves some speed to drive on.
    slowest = min(handling.top_speed, handling.reverse_speed)
    if handling.turn_rate * steering.half_track > slowest / 2:
        top = np.where(throttle < 0, handling.reverse_speed, handling.top_speed)
        wanted = abs(yaw_rate) * steering.half_track + abs(throttle) * top / 2
        yaw_rate = yaw_rate * (1 - in_gear(throttle) * np.maximum(1 - top / (wanted + 1e-30), 0.0))

    # The inner side brakes, and by more than the engine can pull at that speed.
    turning = abs(yaw_rate) * steering.half_track
    allowed = clamp(
        speed,
        np.minimum(turning - handling.reverse_speed, ZERO),
        np.maximum(handling.top_speed - turning, ZERO),
    )
    braking = abs(steer) * handling.braking + turning * (2 * handling.acceleration / slowest)
    return toward(speed, allowed, braking * TICK), yaw_rate
