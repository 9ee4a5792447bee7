"""Who goes first where routes cross or meet head on, and where the others wait.

Each vehicle claims its route for some way ahead. Claims are granted in turn: first to those that can neither
stop nor pull aside, then to those that were already going, and then to the nearest. A later vehicle stops
short of a granted claim. If that comes down its own line, it waits in a lane beside it.
"""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, gather, which
from sim.navigation.path import yaw_of
from sim.navigation.piloting.following import Observation
from sim.navigation.piloting.neighbours import lane_width, length_of, stopping_distance
from sim.navigation.piloting.route_table import RouteTable
from sim.terrain.features.feature import rows_of
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import assess

_LANES = np.array([0, -1, 1, -2, 2])  # to the left; of two that are as good, it takes the first
_CLAIM = 300.0  # m. A pass must be shorter than two of these, less room to stop at both ends
_MOST_POINTS = 6000  # of all the claims that may meet, which are shortened to fit
_CROSSING, _HEAD_ON = 0.8, -0.5  # cosines of the angle between two ways
_WARNING = 3.0  # s for which a crossing is claimed, beyond the time that it takes to stop


class Turns(NamedTuple):
    """For each vehicle."""

    lane: Floats  # m to the left of its line
    stop: Floats  # m along its route at which it must wait; infinite if it need not
    gives_way: Bools
    has_way: Bools

    @staticmethod
    def none(count: int) -> "Turns":
        return Turns(np.zeros(count), np.full(count, np.inf), *np.zeros((2, count), bool))


class _Claims(NamedTuple):
    """A row for each vehicle, and a column for each half of a lane's width along its route."""

    middles: Points
    ways: Points
    real: Bools  # false past the route's end
    beside: int  # columns for which the other lanes are looked at


class _Clashes(NamedTuple):
    """Pairs of a point in one of a vehicle's lanes and a point of another's claim, in order of vehicle."""

    own: Ints
    lane: Ints
    at: Ints
    other: Ints
    their_at: Ints
    head_on: Bools


def take_turns(
    terrain: Terrain,
    vehicle: Vehicle,
    table: RouteTable,
    rows: Ints,
    observed: Observation,
    driving: Bools,
    stalled: Bools,
    last: Turns,
) -> Turns:
    """One that is `stalled` behind another is granted nothing, as that one may be waiting for it."""
    turns, width = Turns.none(len(rows)), lane_width(vehicle)
    some = which(driving)
    some = some[_may_meet(table, table.ahead(rows[some, None], np.arange(0, _CLAIM, 2 * width)), 3 * width)]
    if len(some) < 2:
        return turns
    meeting = _Meeting(terrain, vehicle, table, rows[some], gather(observed, some), gather(last, some))
    for k in meeting.order():
        number, wait = some[k], meeting.wait_of(k, bool(stalled[some[k]]))
        if wait:
            turns.lane[number], turns.stop[number] = wait[0], table.progress[rows[number]] + wait[1]
        turns.gives_way[number] = bool(wait)
        turns.has_way[number] = not (wait or stalled[number]) and meeting.first[k] < np.inf
    return turns


class _Meeting:
    """Vehicles whose claims may clash. Distances are metres along each one's own route."""

    def __init__(
        self,
        terrain: Terrain,
        vehicle: Vehicle,
        table: RouteTable,
        rows: Ints,
        observed: Observation,
        last: Turns,
    ) -> None:
        width, length, count = lane_width(vehicle), length_of(vehicle), len(rows)
        self._width, self._length, self._last = width, length, last
        self._step, self._stopping = width / 2, stopping_distance(vehicle, observed)
        beside = int((vehicle.top_speed**2 / vehicle.handling.braking + 9 * length) / self._step)
        columns = max(min(int(_CLAIM / self._step), _MOST_POINTS // count), beside)
        looks = table.ahead(rows[:, None], self._step * np.arange(columns))
        ways = table.direction[looks]
        middles = table.points[looks] - steering_of(vehicle).pivot * table.gear[looks] * ways
        middles[:, 0] -= ways[:, 0] * length / 2  # a claim lasts until the tail has gone by
        self._claims = _Claims(middles, ways, np.diff(looks, prepend=-1) > 0, beside)
        near = self._stopping + _WARNING * np.maximum(abs(observed.speed), vehicle.top_speed / 2) + 3 * length
        self._clashes = clashes = _clashes(self._claims, near / self._step, width)
        self._starts = clashes.own.searchsorted(np.arange(count + 1))
        self._granted = np.zeros((count, 2))  # columns of each claim: against crossers, and head on

        self.first, on_line = np.full(count, np.inf), clashes.lane == 0
        np.minimum.at(self.first, clashes.own[on_line], self._step * clashes.at[on_line])
        self._opposed = np.isin(np.arange(count), clashes.own[clashes.head_on & on_line])
        # How far the ground lets each go in each lane. It needs room to get into one, and to get out again.
        runs = np.full((count, len(_LANES)), -np.inf)
        runs[self._opposed, 1:] = _open_runs(terrain, vehicle, self._claims, which(self._opposed)) - length
        left = ((observed.pivot - table.points[rows]) / ways[:, 0]).imag
        self._shifts = 2 * np.maximum(abs(_LANES * width - left[:, None]) - width / 4, 0.0) * (_LANES != 0)
        self._held = abs(last.lane[:, None] - _LANES * width) < 0.01
        fits = self._held | (runs > np.maximum(self._stopping[:, None], self._shifts))
        fits &= _LANES * last.lane[:, None] >= 0  # it never crosses over in front of the others
        runs = np.maximum(runs - length - 1.5 * width * abs(_LANES), self._shifts)
        self._runs = np.where(fits, runs, -np.inf)
        self._runs[:, 0] = np.inf

    def order(self) -> list[int]:
        late = self.first < 0.6 * self._stopping + self._length / 2
        late |= self._opposed & ~self._last.gives_way
        cornered = late & (self._runs[:, 1:].max(axis=1) < 0)
        return list(np.lexsort((self.first, ~self._last.has_way, ~cornered)))

    def wait_of(self, k: int, stalled: bool) -> tuple[float, float] | None:
        """Metres to the left and ahead; None if it may go on. It is granted its claim as far as that."""
        step, length, shifts, held = self._step, self._length, self._shifts[k], self._held[k]
        mine = gather(self._clashes, np.arange(self._starts[k], self._starts[k + 1]))
        counts = mine.their_at < self._granted[mine.other, 1 * mine.head_on]
        counts &= step * mine.at >= shifts[mine.lane]
        clear = np.full(len(_LANES), np.inf)
        np.minimum.at(clear, mine.lane[counts], step * mine.at[counts])
        # A clash under its own wheels is past stopping for.
        in_time = clear > shifts + step * (_LANES != 0)
        clear = np.minimum(
            np.where(in_time, np.maximum(clear - 1.3 * length, shifts), -np.inf), self._runs[k]
        )
        if clear[0] == np.inf or clear.max() < 0:
            self._granted[k] = 0 if stalled else np.inf
            return None

        oncoming = counts & mine.head_on & (mine.lane == 0)
        if not (stalled or oncoming.any()):  # it waits at a crossing, and will then come on
            self._granted[k] = clear[0] / step + 1, np.inf
        # Its line is no place to wait before a pass, or where a claim ends on it and so will come further.
        open_beyond, last = step * self._claims.beside - 5 * length, self._claims.real.shape[1] - 1
        exposed = self._runs[k, 1:].max() < open_beyond or last in mine.their_at[oncoming]
        can_stop = clear[0] >= 0.6 * self._stopping[k] * ~self._last.gives_way[k] + length * ~held[0]
        is_far = min(clear[0] - 5 * length, clear[1:].max()) > open_beyond
        if clear[1:].max() < 0 or is_far or (can_stop and not exposed):
            return 0.0, clear[0]
        lane = 1 + np.where(clear >= 0, clear + 2 * length * held, -1)[1:].argmax()
        return _LANES[lane] * self._width, clear[lane]


def _may_meet(table: RouteTable, looks: Ints, side: float) -> Bools:
    """A quick test: whether a claim passes through a square that others pass through in another direction."""
    found = np.zeros(len(looks), bool)
    points, ways = table.points[looks].ravel(), table.direction[looks].ravel()
    for shift in (0, 0.5 + 0.5j):
        squares = np.unique(np.floor(rows_of(points / side + shift)) @ (1, 1e-7), return_inverse=True)[1]
        mean = np.bincount(squares, ways.real) + 1j * np.bincount(squares, ways.imag)
        odd = (ways * np.exp(-1j * np.angle(mean))[squares]).real < (1 + _CROSSING) / 2
        found |= (np.bincount(squares, odd) > 0)[squares].reshape(looks.shape).any(axis=1)
    return found


def _clashes(claims: _Claims, near: Floats, width: float) -> _Clashes:
    """A crossing counts only within `near` columns of both vehicles."""
    from scipy.spatial import KDTree

    middles, ways, real, beside = claims
    asked = real[:, None] & ((_LANES == 0)[:, None] | (np.arange(real.shape[1]) < beside))
    places = KDTree(rows_of((middles[:, None] + 1j * ways[:, None] * width * _LANES[:, None])[asked]))
    pairs = places.sparse_distance_matrix(KDTree(rows_of(middles[real])), 0.85 * width, output_type="ndarray")
    own, lane, at = (each[pairs["i"]] for each in asked.nonzero())
    other, their_at = (each[pairs["j"]] for each in real.nonzero())
    alike = (ways[own, at] / ways[other, their_at]).real
    crossing = (alike < _CROSSING) & (at < near[own]) & (their_at < near[other])
    crossing &= (ways[own, 0] / ways[other, 0]).real < _CROSSING  # or else one just follows the other
    kept = which((own != other) & (crossing | (alike < _HEAD_ON)))
    return gather(
        _Clashes(own, lane, at, other, their_at, alike < _HEAD_ON), kept[own[kept].argsort(kind="stable")]
    )


def _open_runs(terrain: Terrain, vehicle: Vehicle, claims: _Claims, some: Ints) -> Floats:
    """Metres of easy ground in each lane but the middle one, and in those between."""
    middles, ways = (each[some, None, 1 : claims.beside : 2] for each in claims[:2])
    width = lane_width(vehicle)
    places, yaw = np.broadcast_arrays(middles + 1j * ways * width * _LANES[1:, None], yaw_of(ways))
    # A hull is slow to settle on a wall, so it is tried only where it would be nearly level with the line.
    sides = np.array([middles + 0 * places, places + 0.4j * width * ways, places - 0.4j * width * ways])
    heights = terrain.height(sides.real, sides.imag)
    easy = np.logical_and.accumulate(np.ptp(heights, axis=0) < 0.4 * width * abs(_LANES[1:, None]), axis=2)
    if easy.any():
        found = assess(terrain, vehicle, places[easy].real, places[easy].imag, yaw[easy])
        easy[easy] = (found.hazards == 0) & (found.steepness < 0.75) & (found.gap > 0.3)
    easy[:, 2:] &= easy[:, :2]
    return np.asarray(np.logical_and.accumulate(easy, axis=2).sum(axis=2) * width)
