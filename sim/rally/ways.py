"""The rough line of a course's leg: as the planner goes, or straight over a jump."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Points
from sim.navigation.path import Path, heading, hermite
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.planner import plan_through
from sim.navigation.planning.repair import TOO_RISKY
from sim.navigation.route import NoRoute
from sim.terrain.construction import onto_road
from sim.terrain.features.feature import ROADS, places_of, rows_of
from sim.terrain.features.lines import directions, distances, resampled
from sim.terrain.ground import Terrain
from sim.vehicles.places import nearest_place

OVER_A_RAMP = "it jumps from a ramp"
NEAR_GATE = 8.0  # m that a gate may move, to where the vehicle can stand
LEG_WORK = 120_000  # see `Costs.work`
_RUN_UP, _FLIGHT = 35.0, 45.0  # m of straight before a ramp's foot, and after its lip
_BESIDE, _ASKEW = 15.0, 0.5  # m and rad by which a ramp may miss the line between two gates
_TOO_SHORT = 25.0  # m to or from a jump that need no planning
_STEP = 4.0  # m
_SWEEPS, _CURVE = (50.0, 28.0, 14.0), 30  # m each side of a gate that a curve may take, and its steps


class Way(NamedTuple):
    points: Points
    jumped: Bools  # for each
    problem: str = ""

    @staticmethod
    def driven(points: Points) -> "Way":
        return Way(points, np.zeros(len(points), bool))

    @staticmethod
    def straight(start: complex, end: complex, problem: str = "") -> "Way":
        points = resampled(np.array([start, end]), _STEP)
        return Way(points, np.ones(len(points), bool), problem)

    @staticmethod
    def joined(*parts: "Way") -> "Way":
        """A ramp is the least of its problems."""
        points, jumped, problems = zip(*parts, strict=True)
        problem = max(problems, key=lambda each: (each not in ("", OVER_A_RAMP), bool(each)))
        return Way(np.concatenate(points), np.concatenate(jumped), problem)

    def part(self, chosen: slice) -> "Way":
        return Way(self.points[chosen], self.jumped[chosen], self.problem)


def way_between(costs: Costs, start: complex, end: complex) -> Way:
    if not (ramp := _first_ramp(costs.terrain, start, end)):
        return _planned(costs, start, end)
    foot, lip = ramp
    forward = (lip - foot) / abs(lip - foot)
    first = foot - forward * min(_RUN_UP, abs(foot - start) / 2)
    last = lip + forward * min(_FLIGHT, abs(end - lip) * 0.7)
    return Way.joined(
        _planned(costs, start, first) if abs(first - start) > _TOO_SHORT else Way.straight(start, first),
        Way.straight(first, last, OVER_A_RAMP),
        way_between(costs, last, end) if abs(end - last) > _TOO_SHORT else Way.straight(last, end),
    )


def swept(costs: Costs, arriving: Way, leaving: Way) -> tuple[Way, Way]:
    """With a wide curve through the gate between two legs, where there is room for one and no road."""
    gate, back = (arriving.points[-1:] + leaving.points[:1]) / 2, arriving.points[::-1]
    if onto_road(costs.terrain, gate, 0.0)[1].any():
        return arriving, leaving
    behind, ahead = distances(back), distances(leaving.points)
    for sweep in _SWEEPS:
        a, b = (int(each.searchsorted(min(sweep, 0.4 * each[-1]))) for each in (behind, ahead))
        if arriving.jumped[-a - 1 :].any() or leaving.jumped[: b + 1].any() or min(a, b) < 2:
            continue
        ends = np.array([back[a], gate[0], leaving.points[b]])
        chords = np.exp(1j * np.angle(np.diff(ends)))
        onward = np.exp(1j * np.angle([-directions(back)[a], chords.sum(), directions(leaving.points)[b]]))
        curves = hermite(ends[:2], onward[:2], ends[1:], onward[1:], _CURVE)[0]
        if costs.risk_along(Path.through(curves.ravel()), every=3).max() < TOO_RISKY:
            into, out_of = map(Way.driven, curves)
            return Way.joined(arriving.part(np.s_[: -a - 1]), into), Way.joined(
                out_of, leaving.part(np.s_[b + 1 :])
            )
    return arriving, leaving


def _first_ramp(terrain: Terrain, start: complex, end: complex) -> tuple[complex, complex] | None:
    """The foot and the lip of one that stands between two places, and faces the right way."""
    corners, length = rows_of(np.array([start, end])), abs(end - start)
    (west, south), (east, north) = corners.min(axis=0) - _BESIDE, corners.max(axis=0) + _BESIDE
    found = []
    for ramp in terrain.edits.features.near(ROADS, (west, south, east, north)):
        if ramp.kind == "ramp":
            foot, lip = (places_of(ramp.points) - start) * length / (end - start)  # along + i across
            if (
                foot.real > 1
                and lip.real < length - 1
                and abs(foot.imag) < _BESIDE
                and abs(np.angle(lip - foot)) < _ASKEW
            ):
                found.append(tuple(places_of(ramp.points).tolist()))
    return min(found, key=lambda each: abs(each[0] - start), default=None)


def _planned(costs: Costs, start: complex, end: complex) -> Way:
    def report(*_: object) -> None:
        costs.report_progress()

    terrain, vehicle = costs.terrain, costs.vehicle
    here, goals = (start.real, start.imag, 0.0), [(end.real, end.imag)]
    place = (nearest_place(terrain, vehicle, here, NEAR_GATE) or here)[:2]
    try:
        route = plan_through(
            terrain, vehicle, place, goals, within=NEAR_GATE, work=LEG_WORK, racing=True, progress=report
        )
    except NoRoute:
        return Way.straight(start, end, f"the {vehicle.name} finds no way there but a jump")
    return Way.driven((route.x + 1j * route.y + costs.pivot * heading(route.yaw))[::3])
