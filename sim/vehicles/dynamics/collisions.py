"""Vehicles of one kind and mass that bump and push each other, as outlines seen from above.

One that is above another's roof passes over it.
"""

from functools import cache

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, clamp, gather, scatter, turned_by, which
from sim.vehicles.contact.pose import body_axes
from sim.vehicles.dynamics.motion import Motion
from sim.vehicles.dynamics.outline import Outline, outline_of
from sim.vehicles.spec.definition import Vehicle

_ROUNDS = 10  # of sharing out the pushes in a crowd
_MOMENTUM = 1.0  # share of a round's push that the next repeats if that fell short; it gets through a crowd
_MARGIN = 0.1  # m; a pair this close may be pressed together by the pushes of others
_SLOP = 0.002  # m of overlap that is left alone, so that a crowd can come to rest
_GAP = 0.001  # m that a push leaves between two
_FASTEST_PUSH = 0.5  # m in a tick, for vehicles that were placed on top of each other
_BOUNCE, _WALK = 0.25, 1.0  # share of the closing speed above so many m/s that comes back
_SPIN, _FASTEST_SPIN = 1.0, 2.0  # how much a blow off centre turns a vehicle; and rad/s
_HEAP = 1.5  # inner radii between two middles; no bump leaves them so close
_PARTING = 8.0  # radii that such a pair asks for, since it has a whole heap to push aside
_HEAPED = 3  # neighbours in a run that a vehicle in a heap is tried against
_FEW = 8  # vehicles, up to which it is quicker to try every pair than to sort them
_PAIRS_AT_ONCE = 4096  # which bounds the memory for a heap
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def collide(vehicle: Vehicle, motion: Motion, attitude: Floats) -> tuple[Motion, Bools]:
    """The vehicles pushed apart and with their momentum shared; and which of them were touched."""
    outline, count = outline_of(vehicle), len(motion.yaw)
    touched = np.zeros(count, bool)
    first, second = _neighbours(outline, motion.place)
    if not first.size:
        return motion, touched
    batches = (slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(first), _PAIRS_AT_ONCE))
    found = [_overlaps(outline, motion, first[each], second[each]) for each in batches]
    depth, normal = found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
    if not np.count_nonzero(depth > _SLOP):
        return motion, touched
    close = which(depth > -_MARGIN)
    close = close[~_one_is_above(outline, motion, attitude, first[close], second[close])]
    first, second, depth, normal = first[close], second[close], depth[close], normal[close]

    def shared(wanted: Floats, momentum: float) -> tuple[Points, Floats]:
        """Changes for all vehicles that part each pair by `wanted` along its normal; and each pair's push."""
        changes, pushes, push = np.zeros(count, complex), np.zeros_like(wanted), np.zeros_like(wanted)
        for _ in range(_ROUNDS):
            lacking = np.maximum(wanted - ((changes[second] - changes[first]) / normal).real, 0.0)
            if not np.count_nonzero(pressed := lacking > 1e-6):
                break
            crowd = np.bincount(first, pressed, count) + np.bincount(second, pressed, count)
            push = lacking / np.maximum(crowd[first] + crowd[second], 2) + momentum * push * pressed
            np.add.at(changes, second, push * normal)
            np.subtract.at(changes, first, push * normal)
            pushes += push
        return changes, pushes

    shift, _ = shared(np.where(depth > _SLOP, depth + _GAP, np.minimum(depth, 0.0)), _MOMENTUM)
    shift *= _FASTEST_PUSH / np.maximum(abs(shift), _FASTEST_PUSH)
    velocity = motion.velocity
    closing = ((velocity[first] - velocity[second]) / normal).real
    bounce = closing + _BOUNCE * np.maximum(closing - _WALK, 0.0)
    kick, blows = shared(np.where(depth > -2 * _GAP, bounce, -np.inf), 0.0)

    # The blow is taken to fall midway between the two, so it turns both the same way.
    lever = ((motion.place[second] - motion.place[first]) / normal).imag / 2
    spin = _SPIN * blows * lever / outline.radius**2
    spins = np.zeros(count)
    np.add.at(spins, np.concatenate([first, second]), np.tile(spin, 2))

    touched = np.logical_or(shift, kick)
    chosen = which(touched)
    some = gather(motion, chosen).with_velocity((velocity + kick)[chosen])
    yaw_rate = some.yaw_rate + clamp(spins[chosen], -_FASTEST_SPIN, _FASTEST_SPIN)
    some = some._replace(place=some.place + shift[chosen], yaw_rate=yaw_rate)
    return scatter(motion, chosen, some), touched


def _neighbours(outline: Outline, place: Points) -> tuple[Ints, Ints]:
    """Each pair that is near enough to touch, once."""
    size = 2 * outline.radius + _MARGIN
    first, second = _all_pairs(len(place)) if len(place) <= _FEW else _pairs_in_grid(outline, place, size)
    near = abs(place[first] - place[second]) < size
    return first[near], second[near]


@cache
def _all_pairs(count: int) -> tuple[Ints, ...]:
    return np.triu_indices(count, 1)


def _pairs_in_grid(outline: Outline, place: Points, size: float) -> tuple[Ints, ...]:
    """Those in the same or neighbouring squares of that size. Sorting keeps the work linear."""
    cells = np.floor(place.real / size) + 1j * np.floor(place.imag / size)
    order = cells.argsort(kind="stable")  # complex numbers sort by column, and then by row
    cells, ranks = cells[order], np.arange(len(order))

    # Two runs follow each vehicle: up its own column, and three cells of the next column.
    starts = np.concatenate([ranks + 1, cells.searchsorted(cells + (1 - 1j))])
    ends = cells.searchsorted(np.concatenate([cells + 1j, cells + (1 + 1j)]), side="right")
    most = int(6 * outline.radius / outline.inner_radius) + 4  # only a heap has more; it spreads bit by bit
    counts = np.where(ends - starts > most, _HEAPED, ends - starts)
    others = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
    return np.tile(order, 2).repeat(counts), order[others]


def _overlaps(outline: Outline, motion: Motion, first: Ints, second: Ints) -> tuple[Floats, Points]:
    """How deep each pair overlaps, and the direction in which the second is soonest out.

    Two convex shapes are apart if one has a side with all the other's corners beyond it.
    """
    own, other = np.concatenate([first, second]), np.concatenate([second, first])
    heading = turned_by(motion.yaw)
    # Each gets a tiny offset of its own, so that vehicles on the very same spot part in all directions.
    place = motion.place[other] - motion.place[own]
    place += 1e-4 * (turned_by(_GOLDEN_ANGLE * other) - turned_by(_GOLDEN_ANGLE * own))
    corners = (outline.corners * heading[other] + place) / heading[own]
    along = outline.normal_rows @ np.array([corners.real, corners.imag], np.float32).reshape(2, -1)
    depths = outline.distances - along.reshape(len(along), *corners.shape).min(axis=1)

    side = depths.argmin(axis=0)
    depth = depths[side, np.arange(len(own))].reshape(2, -1)
    normal = (outline.normals[side, 0] * heading[own]).reshape(2, -1)
    normal, apart = np.where(depth[0] <= depth[1], normal[0], -normal[1]), place[: len(first)]
    # The shortest way out is sideways, which would spread a heap as one long row. So it parts radially.
    distance = abs(apart) + 1e-30
    if not np.count_nonzero(heaped := distance < _HEAP * outline.inner_radius):
        return depth.min(axis=0), normal
    depth = np.where(heaped, _PARTING * outline.radius, depth.min(axis=0))
    return depth, np.where(heaped, apart / distance, normal)


def _one_is_above(outline: Outline, motion: Motion, attitude: Floats, first: Ints, second: Ints) -> Bools:
    """Whether the whole of one is above the other's roof. On a slope, above is along the bodies' own z."""
    ups = [body_axes(motion.yaw[each], *attitude[1:, each])[:, 2] for each in (first, second)]
    apart, rise = motion.place[second] - motion.place[first], attitude[0, second] - attitude[0, first]
    over = abs((np.array([apart.real, apart.imag, rise]) * ups).sum(axis=1)).max(axis=0)
    leaning = np.sqrt(((ups[0] - ups[1]) ** 2).sum(axis=0))  # m that a corner may dip for each metre
    return np.asarray(over > outline.height + leaning * outline.radius)
