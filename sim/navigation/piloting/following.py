"""Steering and pedals that hold vehicles on a line at a speed. Every array has a value for each vehicle."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, clamp
from sim.navigation.path import heading
from sim.navigation.piloting.route_table import RouteTable
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.dynamics.driving import steepest_climb
from sim.vehicles.dynamics.motion import GRAVITY
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle

_SETTLING = 0.42  # s of travel over which an error dies away; less is tighter, but starts to weave
_SPEED_GAIN = 5.0  # m/s² for each m/s of error
_LIGHT = 0.1  # share of the weight, below which wheels that steer are about to lift
_TIP_RESERVE, _LEAST_PUSH = 0.035, 0.06  # g that are kept short of tipping; and that are always allowed
_ASTRAY = 2.5  # m from the line, beyond which a vehicle heads for a point on it
_ON_THE_SPOT = 0.45  # rad of error beyond which tracks stop, and turn on the spot


class Observation(NamedTuple):
    """What a driver knows of its vehicles."""

    origin: Points
    pivot: Points
    facing: Points
    speed: Floats  # negative in reverse
    rise: Floats  # the sine of the pitch
    downhill: Points  # the slope under the wheels, as `Tipping.spare` takes it
    steering_load: Floats  # the share of the weight on the wheels that steer; all of it on tracks
    grip: Floats
    drag: Floats

    @staticmethod
    def of(terrain: Terrain, vehicle: Vehicle, pose: Pose, speed: Floats | float) -> "Observation":
        steering, land = steering_of(vehicle), terrain.land
        x, y, _ = pose.position.reshape(-1, 3).T
        origin, facing = x + 1j * y, heading(np.ravel(pose.yaw))
        load = np.ones(len(x)) if steering.by_sides else pose.loads @ steering.swivels
        surfaces = np.zeros(len(x), np.int64) if land.plain else land.surfaces(x, y)
        vertical, travel = pose.rotation[..., 2, :].reshape(-1, 3), pose.travel.reshape(len(x), -1)
        downhill = tipping_of(vehicle).downhill(vertical.T, travel.T)
        measured = map(np.ravel, (speed, pose.rotation[..., 2, 1], downhill, load))
        pivot = origin + steering.pivot * facing
        return Observation._make([origin, pivot, facing, *measured, land.grip[surfaces], land.drag[surfaces]])


class Aim(NamedTuple):
    gear: Ints
    curvature: Floats  # of travel
    speed: Floats  # never negative
    acceleration: Floats  # that the route expects here
    error: Floats  # rad to turn left, to face the right way
    astray: Floats  # m from the line
    remaining: Floats  # m to the end of the section


def aim(
    vehicle: Vehicle, table: RouteTable, rows: Ints, observed: Observation, pace: Floats, lane: Floats
) -> Aim:
    """How to follow the line at `rows`, `lane` metres to the left of it and at `pace` times its speeds."""
    handling, steering, speed = vehicle.handling, steering_of(vehicle), abs(observed.speed)
    gear, direction = table.gear[rows], table.direction[rows]
    offset = (observed.pivot - table.points[rows]) / direction  # ahead + i left
    left, astray = offset.imag - lane, abs(offset - 1j * lane)
    remaining = table.along[rows + table.after[rows]] - table.along[rows] - offset.real

    # Tyres drift, so the hull must face as the line does a little further on, and steer earlier still.
    lead = offset.real + speed * handling.drift / observed.grip
    facing_rows = table.ahead(rows, np.maximum(lead, 0.0))
    early = table.curvature[table.ahead(facing_rows, speed * handling.steer_time / 3)]
    settling = (
        0.3 * vehicle.reach + (0.0 if steering.by_sides else 0.25 / steering.tightest) + _SETTLING * speed
    )
    wanted = table.direction[facing_rows] * (2 * settling - 1j * left)
    if np.count_nonzero(far := astray > _ASTRAY):
        target = table.ahead(rows, 2 * settling + astray / 2)
        wanted = np.where(
            far, table.points[target] + 1j * lane * table.direction[target] - observed.pivot, wanted
        )
        early, remaining = np.where(far, 0.0, early), np.where(far, np.maximum(remaining, astray), remaining)
    error = np.angle(wanted * np.conj(gear * observed.facing))
    curvature = early + 2 * error / settling

    # The route's speed just here, or less to get back to the line or round a sharper bend.
    step = np.where((offset.real < 0) & (table.before[rows] > 0), rows - 1, rows)
    acceleration = table.acceleration[step] * pace**2
    planned = (table.speed[rows] * pace) ** 2 + 2 * acceleration * clamp(offset.real, -0.3, 0.3)
    top = np.where(gear > 0, handling.top_speed, handling.reverse_speed)
    creep = np.minimum(
        np.minimum(0.2 * top, 0.3 + astray), np.sqrt(handling.braking * np.maximum(remaining, 0))
    )
    planned = np.maximum(np.sqrt(np.maximum(planned, 0.0)), creep)
    bend = (
        np.maximum(abs(curvature), 1e-9)
        if steering.by_sides
        else clamp(abs(curvature), 1e-9, steering.tightest)
    )
    upright = _greatest_push(vehicle, observed.downhill, np.where(curvature * gear > 0, -1, 1))
    sideways = np.minimum(0.9 * handling.cornering * observed.grip, upright)
    careful = np.minimum(np.sqrt(sideways / bend), top * (0.3 + 1.3 / (1 + left**2)))
    most = (upright + _TIP_RESERVE / 2 * GRAVITY) / (speed * speed + 1e-9)  # it runs wide sooner than tip
    curvature = clamp(curvature, -most, most)
    if steering.by_sides:
        careful = np.minimum(careful, handling.turn_rate / bend) * (abs(error) < _ON_THE_SPOT)
    acceleration = np.where(careful < planned, 0.0, acceleration)
    return Aim(gear, curvature, np.minimum(planned, careful), acceleration, error, astray, remaining)


def steer_for(vehicle: Vehicle, observed: Observation, wanted: Aim) -> Floats:
    steering, speed = steering_of(vehicle), abs(observed.speed)
    if not steering.by_sides:
        return clamp(wanted.gear * wanted.curvature / steering.curvature(speed, observed.grip), -1.0, 1.0)
    handling = vehicle.handling
    slow = np.maximum(1 - speed / (0.2 * handling.top_speed), 0.0)
    rate = wanted.curvature * speed + slow * wanted.error / max(handling.steer_time, 0.15)
    share = rate / steering.yaw_rate(1.0, speed, observed.grip)
    return clamp(np.where(observed.speed < 0, -share, share), -1.0, 1.0)


def pedals_for(vehicle: Vehicle, observed: Observation, wanted: Aim, hold: Bools) -> tuple[Floats, Floats]:
    """Throttle and brake. This is the engine's rule from `driving`, solved for the throttle."""
    handling = vehicle.handling
    speed, rise = observed.speed * wanted.gear, observed.rise * wanted.gear
    top = np.where(wanted.gear > 0, handling.top_speed, handling.reverse_speed)
    # A vehicle that is slower than the route need not brake as hard as the route does.
    share = np.where(wanted.acceleration < 0, clamp(speed / (wanted.speed + 1e-9), 0.0, 1.0) ** 2, 1.0)
    gain = share * wanted.acceleration + _SPEED_GAIN * (wanted.speed - speed)
    # Hard pedals lean on the wheels as a slope does, so they are spared near the point of tipping.
    downhill = observed.downhill + wanted.curvature * wanted.gear * speed * speed / GRAVITY
    push, check = (_greatest_push(vehicle, downhill, way * wanted.gear) for way in (1j, -1j))
    # A climb lightens the wheels that steer, and speeding up would lift them.
    lifting = (
        np.maximum(1 - observed.steering_load / _LIGHT, 0.0) * clamp(rise / 0.2, 0.0, 1.0) * (wanted.gear > 0)
    )
    lifting *= clamp(speed / (0.12 * top) - 1, 0.0, 1.0)
    hold = hold | (wanted.speed <= 0)
    gain = np.where(hold, -check, clamp(gain, -check, push * (1 - 1.6 * lifting))) + GRAVITY * observed.drag

    most = handling.acceleration * np.minimum(observed.grip, 1.0)
    weight = np.where(rise > 0, most / np.sin(steepest_climb(handling, observed.grip)), GRAVITY)
    pull = (gain + weight * rise) / most
    throttle = (pull + np.sqrt(pull**2 + 4 * (speed / top) ** 2)) / 2
    brake = (
        (-pull * most - handling.coasting) / max(handling.braking - handling.coasting, 1e-3) / observed.grip
    )
    # Against the way of travel, as in a change of gear, the throttle is a brake.
    gentle = (push + GRAVITY * np.maximum(rise, 0.0) - handling.coasting) / handling.braking
    throttle = np.where(speed < 0, np.minimum(throttle, np.maximum(gentle, 0.1)), throttle)
    brake = np.where(hold & (speed <= 0), 1.0, clamp(brake, 0.0, 1.0))
    return np.where(hold | (brake > 0), 0.0, wanted.gear * np.minimum(throttle, 1.0)), brake


def _greatest_push(vehicle: Vehicle, downhill: Points, way: Points) -> Floats:
    """The m/s² along `way`, right + i ahead, that keep the vehicle from tipping."""
    return GRAVITY * np.maximum(tipping_of(vehicle).spare(downhill, way, _TIP_RESERVE), _LEAST_PUSH)
