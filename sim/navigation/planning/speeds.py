"""How fast to drive a path: a limit at each point, and then what the engine and the brakes can reach.

A point's limit is for its bend, crest, slope, grip, water and the room beside trunks. Bends and pedals
together stay short of the vehicle's own tipping limit.
"""

from dataclasses import replace

import numpy as np

from sim.arrays import Bools, Floats, Place, Points, wrapped
from sim.navigation.path import SPACING, Path
from sim.navigation.planning.costs import Costs, steadiness
from sim.navigation.route import Route
from sim.vehicles.contact.tipping import tipping_of
from sim.vehicles.dynamics.driving import downhill_of, steepest_climb
from sim.vehicles.dynamics.motion import GRAVITY
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Handling, Vehicle
from sim.vehicles.traversability import WIDEST_GAP, Assessment

CORNERING_USED = 0.55  # share of the tyres' grip; the rest is left to correct errors
BRAKING_USED = 0.55
LIGHTEST = 0.7  # share of the weight that a crest may take off the wheels, which must go on steering
_FASTEST_ROLL = 0.9  # rad/s at which the ground may rock the hull from side to side
_BEND_RESERVE, _PEDAL_RESERVE = 0.07, 0.04  # g short of tipping: in a bend, and with the pedals as well
_LEAST_PUSH = 0.04  # g that are allowed however near the limit is, or it could not move at all
_SLOWEST = 0.08  # share of the top speed below which no limit goes
_STOP_TIME = 0.4  # s to come to rest and change gear
_LEVEL = dict.fromkeys(("grade", "bank", "steepness", "depth", "drag"), 0.0)  # an `Assessment` of open ground
_LEVEL |= {"tip_margin": 0.7, "clearance": 1.0, "gap": WIDEST_GAP, "grip": 1.0}


def timed(
    costs: Costs,
    path: Path,
    start: Place | None = None,
    flat_out: Bools | None = None,
    found: Assessment | None = None,
    speed: float = 0.0,
) -> Route:
    """The path as a route, which begins exactly at `start`, and at up to `speed`.

    Where it is `flat_out`, only bends slow it. Give what was `found` along it, if that is known.
    """
    found = found or costs.assess(path.points, path.yaw)
    gear, rises = path.gear[1:], np.diff(found.height)
    if flat_out is not None:
        level = {name: np.where(flat_out, value, getattr(found, name)) for name, value in _LEVEL.items()}
        found, rises = replace(found, **level), rises * ~flat_out[1:]
    steps = np.hypot(abs(np.diff(path.points)), rises * abs(gear))
    stops = np.concatenate([[False], (gear[1:] != gear[:-1]) | (gear[1:] == 0), [True]])
    limits = np.minimum(_limits(costs, path, found), costs.max_speed)
    limits[0] = min(limits[0], speed)
    pace = _reachable(costs, path, found, steps, np.where(stops, 0.0, limits))

    handling = costs.vehicle.handling
    spans = (
        2
        * steps
        / np.maximum(pace[:-1] + pace[1:], min(_SLOWEST * handling.reverse_speed / 2, costs.max_speed))
    )
    if costs.turns_on_the_spot:
        spans = np.where(gear == 0, abs(wrapped(np.diff(path.yaw))) / handling.turn_rate, spans)
    spans[1:] += _STOP_TIME * (gear[1:] != gear[:-1])
    origins = costs.origins(path.points, path.yaw)
    x, y, yaw, speeds = origins.real.copy(), origins.imag.copy(), wrapped(path.yaw), pace * path.gear + 0.0
    if start:
        x[0], y[0], yaw[0] = start
    time, terrain = np.append(0.0, spans.cumsum()), costs.terrain
    filled = float(abs(np.diff(origins)) @ terrain.is_filled(x, y)[1:])
    return Route(x, y, found.height, yaw, speeds, time, terrain.georeference, terrain.credits, filled)


def cruising_speed(vehicle: Vehicle, found: Assessment) -> Floats:
    """That of a route which runs straight on over such ground."""
    most = np.sqrt(_pull(vehicle.handling, found, np.sin(found.grade))[1])
    return vehicle.top_speed * np.maximum(np.minimum(most, _careful(found, steadiness(found))), _SLOWEST)


def _limits(costs: Costs, path: Path, found: Assessment) -> Floats:
    """The greatest safe speed at each point."""
    from scipy.ndimage import gaussian_filter1d, minimum_filter1d

    def blurred(values: Floats, metres: float) -> Floats:
        return gaussian_filter1d(values, metres / SPACING, mode="nearest")

    handling = costs.vehicle.handling
    top = np.where(path.gear < 0, 0.6 * handling.reverse_speed, handling.top_speed)
    curvature = blurred(path.curvature, 0.8)
    bend, tightening = abs(curvature) + 1e-9, abs(np.gradient(curvature)) / SPACING + 1e-9
    steady = gaussian_filter1d(minimum_filter1d(steadiness(found), 5), 2, mode="nearest")
    inward = np.where(curvature * path.gear > 0, -1, 1)
    upright = _greatest_push(costs, found, inward, _BEND_RESERVE)
    sideways = np.minimum(CORNERING_USED * handling.cornering * found.grip, upright)
    crest = np.maximum(-np.gradient(blurred(found.grade * path.gear, 1.0)) / SPACING, 1e-9)
    twist = abs(np.gradient(blurred(found.bank, 1.0))) / SPACING + 1e-9
    limits = [
        np.sqrt(sideways / bend),
        costs.tightest / handling.steer_time / tightening,  # the steering takes time to move
        np.sqrt(LIGHTEST * steady * GRAVITY / crest),
        _FASTEST_ROLL * np.sqrt(steady) / twist,
        top * _careful(found, steady),
    ]
    if costs.turns_on_the_spot:
        limits += [0.75 * handling.turn_rate / bend, top / (1 + bend * steering_of(costs.vehicle).half_track)]
    return minimum_filter1d(np.maximum(np.min(limits, axis=0), _SLOWEST * top), 5, mode="nearest")


def _careful(found: Assessment, steady: Floats) -> Floats:
    """The share of the top speed that is safe in a straight line."""
    shares = [
        0.2 + 1.25 * steady,
        0.12 + 1.9 * (1 - found.steepness),  # a bounce must not carry it onto ground where it slides
        0.2 + 0.6 * found.gap,
        0.3 + 12 * found.clearance,
        1 - found.depth,
    ]
    return np.asarray(np.min(shares, axis=0))


def _pull(handling: Handling, found: Assessment, rise: Floats) -> tuple[Floats, Floats]:
    """The engine's m/s² from rest, and the share of the top speed's square at which they run out."""
    # As in driving: uphill a low gear helps, so that the steepest climb takes all the engine's pull.
    pull = handling.acceleration * np.minimum(found.grip, 1.0)
    weight = np.where(rise > 0, pull / np.sin(steepest_climb(handling, found.grip)), GRAVITY)
    return pull, np.maximum(1 - (weight * rise + GRAVITY * found.drag) / pull, _SLOWEST**2)


def _greatest_push(
    costs: Costs, found: Assessment, way: Points, reserve: float, already: Floats | float = 0.0
) -> Floats:
    """The m/s² along `way`, right + i ahead, that leave `reserve` g before the vehicle would tip.

    `already` is the m/s² to the right that a bend takes. Either leans on the wheels as a slope does.
    """
    from scipy.ndimage import minimum_filter1d

    downhill = downhill_of(found.grade, found.bank)
    downhill -= already / GRAVITY * np.hypot(1, abs(downhill))
    spare = tipping_of(costs.vehicle).spare(downhill, way, reserve)
    return GRAVITY * np.maximum(minimum_filter1d(spare, 9), _LEAST_PUSH)


def _reachable(costs: Costs, path: Path, found: Assessment, steps: Floats, limits: Floats) -> Floats:
    """Within the limits: braking in time, from the end backwards, and then speeding up from the start."""
    handling = costs.vehicle.handling
    rise: Floats = np.sin(found.grade) * path.gear
    braking = BRAKING_USED * np.maximum(handling.braking * found.grip + GRAVITY * rise, handling.braking / 4)
    bend = -path.curvature * path.gear * limits**2
    push, check = (_greatest_push(costs, found, way * path.gear, _PEDAL_RESERVE, bend) for way in (1j, -1j))
    pull, level = _pull(handling, found, rise)
    top = np.where(path.gear < 0, handling.reverse_speed, handling.top_speed)

    shed = np.append(
        0.0, np.cumsum(2 * steps * np.minimum(braking, check)[1:])
    )  # from the start to each point
    squares = (np.minimum.accumulate((limits**2 + shed)[::-1])[::-1] - shed).clip(0, limits**2).tolist()
    # Along a step the square of the speed moves exponentially towards that at which the pull runs out.
    steady = (top**2 * level)[1:].tolist()
    kept = np.exp(-2 * steps * (pull / top**2)[1:]).tolist()
    gained = (2 * steps * (push * np.where(rise > 0, np.sqrt(steadiness(found)), 1.0))[1:]).tolist()
    square = squares[0]
    for k, (most, gain, share, target) in enumerate(zip(squares[1:], gained, kept, steady, strict=True), 1):
        square = squares[k] = min(most, square + gain, target + (square - target) * share)
    return np.sqrt(squares)
