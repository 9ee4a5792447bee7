"""How controls and slope change a vehicle's speed and heading. This is the plan view; `ride` adds height."""

import math
from typing import NamedTuple

from sim.vehicles.dynamics.controls import TICK, Controls
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Handling, Vehicle

GRAVITY = 9.81  # m/s²
_SLIDING_GRIP = 0.45  # share of the steepest climb's pull that friction still resists in a slide
_SLIP_RETURNED = 0.6  # share of a drift's energy that the tyres turn back into speed
_YAW_ACCELERATION = 12.0  # rad/s²; less makes steering feel late
_YAW_FADE = 2.0  # rad/s² in the air, so that a jump out of a bend does not become a spin
_CREEP = 0.3  # m/s; below this the throttle, not the speed, says which way is meant


class Motion(NamedTuple):
    """Where a vehicle is on the map, and how it is moving."""

    x: float
    y: float
    yaw: float
    speed: float = 0.0  # m/s forward along the ground
    slip: float = 0.0  # m/s to the right
    yaw_rate: float = 0.0  # rad/s
    steer: float = 0.0  # the steering's position, which follows the control
    grade: float = 0.0  # rad; the climb along which `speed` is measured

    @property
    def is_still(self) -> bool:
        return not (self.speed or self.slip or self.yaw_rate)

    @property
    def velocity(self) -> complex:
        """Seen from above, in m/s, as east + i north."""
        return complex(self.slip, self.speed * math.cos(self.grade)) * turned_by(self.yaw)

    def with_velocity(self, velocity: complex) -> "Motion":
        own = velocity / turned_by(self.yaw)
        return self._replace(speed=own.imag / math.cos(self.grade), slip=own.real)


class Footing(NamedTuple):
    """The plane that the wheels stand on."""

    grade: float  # rad; rising ahead is positive
    bank: float  # rad; falling to the right is positive

    @property
    def steepness(self) -> float:
        """In radians, up the steepest way."""
        return math.acos(math.cos(self.grade) * math.cos(self.bank))


def turned_by(angle: float) -> complex:
    """Multiplying by this turns a point to the left."""
    return complex(math.cos(angle), math.sin(angle))


def drive(vehicle: Vehicle, motion: Motion, controls: Controls, footing: Footing | None) -> Motion:
    """The speeds a tick later, in the same place. `footing` is None in the air."""
    handling = vehicle.handling
    steer = _toward(motion.steer, controls.steer, TICK / handling.steer_time)
    if footing is None:
        return motion._replace(steer=steer, yaw_rate=_toward(motion.yaw_rate, 0.0, _YAW_FADE * TICK))

    speed, slip = motion.speed, motion.slip
    if footing.steepness > handling.climb:
        speed, slip = _slide(handling, speed, slip, footing)
    else:
        speed, slip = _grip(handling, speed, slip)
        speed = _roll(handling, speed, controls, footing.grade)
    speed = _toward(speed, 0.0, _drag(handling, speed) * TICK)

    reversing = (speed if abs(speed) > _CREEP else controls.throttle) < 0
    wanted = steering_of(vehicle).yaw_rate(steer, speed, reversing)
    yaw_rate = _toward(motion.yaw_rate, wanted, _YAW_ACCELERATION * TICK)
    return Motion(motion.x, motion.y, motion.yaw, speed, slip, yaw_rate, steer, footing.grade)


def advance(vehicle: Vehicle, motion: Motion) -> Motion:
    """The place a tick later. The heading turns and the velocity does not, which leaves some slip."""
    turn, velocity = motion.yaw_rate * TICK, motion.velocity
    yaw = math.remainder(motion.yaw + turn, math.tau)
    pivot = 1j * steering_of(vehicle).pivot
    shift = velocity * TICK + pivot * (turned_by(motion.yaw) - turned_by(yaw))
    moved = motion._replace(x=motion.x + shift.real, y=motion.y + shift.imag, yaw=yaw)
    return moved.with_velocity(velocity) if turn else moved


def land(motion: Motion, climb_rate: float, footing: Footing) -> Motion:
    """Keep the part of a flight's velocity that runs along the ground. The springs take the rest."""
    ahead = motion.speed * math.cos(motion.grade)
    speed = ahead * math.cos(footing.grade) + climb_rate * math.sin(footing.grade)
    return motion._replace(speed=speed, grade=footing.grade)


def slowed(motion: Motion, loss: float) -> Motion:
    """With `loss` m/s less speed, but never turned back."""
    return motion._replace(speed=_toward(motion.speed, 0.0, loss))


def _roll(handling: Handling, speed: float, controls: Controls, grade: float) -> float:
    """The speed after engine, brakes and slope. It stops at zero, so a parked vehicle stays parked."""
    if not (speed or controls.throttle):
        return 0.0
    way = math.copysign(1.0, speed or controls.throttle)
    pace, throttle, rise = abs(speed), controls.throttle * way, math.sin(grade) * way
    brake = max(controls.brake, -throttle)

    gain = -handling.coasting - GRAVITY * rise
    if throttle > 0:
        # The throttle sets the speed at which the engine's pull runs out.
        aim = throttle * (handling.top_speed if way > 0 else handling.reverse_speed)
        pull = handling.acceleration * throttle * (1 - min(pace / aim, 1e3) ** 2)
        # Uphill a low gear helps, just so much that the steepest climb takes all the pull.
        weight = handling.acceleration / math.sin(handling.climb) if rise > 0 else GRAVITY
        gain = max(pull, -handling.coasting) - weight * rise
    # Brakes hold on any slope that can be climbed, however weak they are.
    braked = min(-handling.braking - GRAVITY * rise, -handling.braking / 4)
    gain += brake * (min(braked, gain) - gain)
    return way * max(pace + gain * TICK, 0.0) + 0.0  # adding zero turns -0.0 into 0.0


def _grip(handling: Handling, speed: float, slip: float) -> tuple[float, float]:
    """The tyres bring the way of travel round to the heading."""
    left = slip * handling.drift / (handling.drift + TICK) if abs(slip) > 1e-3 else 0.0
    if abs(speed) > abs(slip):
        speed = math.copysign(math.sqrt(speed**2 + _SLIP_RETURNED * (slip**2 - left**2)), speed)
    return speed, left


def _slide(handling: Handling, speed: float, slip: float, footing: Footing) -> tuple[float, float]:
    """On too steep a slope only gravity and friction count."""
    downhill = complex(math.cos(footing.grade) * math.sin(footing.bank), -math.sin(footing.grade))
    velocity = complex(slip, speed) + downhill * GRAVITY * TICK
    friction = _SLIDING_GRIP * GRAVITY * math.sin(handling.climb) * TICK
    velocity *= 1 - friction / max(abs(velocity), friction)
    return velocity.imag, velocity.real


def _drag(handling: Handling, speed: float) -> float:
    """In m/s². It acts only above the top speed, so that a descent is faster but no runaway."""
    excess = (speed / (handling.top_speed if speed > 0 else handling.reverse_speed)) ** 2 - 1
    return min(max(handling.acceleration * excess, 0.0), GRAVITY)


def _toward(value: float, target: float, most: float) -> float:
    return target if abs(target - value) <= most else value + math.copysign(most, target - value)
