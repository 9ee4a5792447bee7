"""Laying a course that somebody has set out, for one vehicle."""

from collections.abc import MutableMapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Ints, Points, which
from sim.errors import InputError
from sim.navigation.path import SPACING, Path, heading, hermite
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.ends import hazard_words
from sim.navigation.planning.planner import plan_through
from sim.navigation.planning.repair import TOO_RISKY
from sim.navigation.planning.speeds import timed
from sim.navigation.route import NoRoute
from sim.progress import Progress, StagedProgress
from sim.rally.stage import Stage, key_of, lapped, room_at_ends, stage_through
from sim.rally.track import Track, extended, points_at, round_and_round, track_along
from sim.runs.grounds import fingerprint
from sim.terrain.construction import onto_road
from sim.terrain.courses import LENGTHS, MOST_GATES, CoursePlan, Leg
from sim.terrain.features.feature import ROADS, places_of
from sim.terrain.features.lines import directions, distances, resampled
from sim.terrain.ground import Terrain
from sim.vehicles.places import nearest_place
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN

OVER_A_RAMP = "it jumps from a ramp"
NEAR_GATE = 8.0  # m that a gate may move, to where the vehicle can stand
_LEG_WORK, _WORK_A_METRE = 120_000, 150  # see `Costs.work`: for planning a leg, and for patching the whole
_RUN_UP, _FLIGHT = 35.0, 45.0  # m of straight before a ramp's foot, and after its lip
_STEP = 4.0  # m
_SWEEPS, _CURVE = (50.0, 28.0, 14.0), 30  # m each side of a gate that a curve may take, and its steps


class Way(NamedTuple):
    """One leg's rough line."""

    points: Points
    jumped: Bools
    problem: str = ""


class Fault(NamedTuple):
    leg: int  # from 0
    place: complex
    text: str


class LaidCourse(NamedTuple):
    stage: Stage
    faults: list[Fault]  # at most one for each leg


def course_key(terrain: Terrain, vehicle: Vehicle, plan: CoursePlan) -> str:
    """Its name does not count."""
    places = np.concatenate([plan.gates, *(plan.ways.get(leg, []) for leg in plan.legs)]).astype("<c16")
    return key_of(
        f"{fingerprint(terrain)}/{plan.laps}/{vehicle.source}".encode(errors="replace") + places.tobytes()
    )


def lay_course(
    terrain: Terrain, vehicle: Vehicle, plan: CoursePlan, progress: Progress, known: MutableMapping[Leg, Way]
) -> LaidCourse:
    """Legs that are `known` are not planned again, and the others are added as they are found."""
    if len(plan.gates) < 2 + bool(plan.laps):
        raise InputError("a course needs a start and a finish, and a loop needs three gates")
    check_size(plan, sum(abs(b - a) for a, b in plan.legs), 0.0)
    report, share = StagedProgress(progress), 0.6 / len(plan.legs)
    costs = Costs(terrain, vehicle, TIP_MARGIN, report.advance, 0)
    for number, leg in enumerate(plan.legs):
        report.stage(share * number, share * (number + 1), f"Planning leg {number + 1}")
        if leg not in known:
            given = plan.ways.get(leg)
            known[leg] = _way(costs, *leg) if given is None else Way(given, np.zeros(len(given), bool))
    ways = [known[leg] for leg in plan.legs]
    for number in range(not plan.laps, len(ways)):
        if not all(plan.legs[k] in plan.ways for k in (number - 1, number)):
            ways[number - 1], ways[number] = _swept(costs, ways[number - 1], ways[number])
    line, jumped = (np.concatenate([way[k] for way in ways]) for k in (0, 1))
    check_size(plan, length := distances(line)[-1], LENGTHS[0])

    report.stage(0.6, 1.0, "Checking the track")
    costs = Costs(terrain, vehicle, TIP_MARGIN, report.advance, _LEG_WORK + int(_WORK_A_METRE * length))
    track = track_along(costs, line, bool(plan.laps), jumped)
    marks = points_at(track.path.points, line, np.cumsum([len(way.points) for way in ways[:-1]], dtype=int))
    gates = _clear_of_faults(track, np.concatenate([[0], marks, [len(track.risk) - (not plan.laps)]]))
    faults = _faults(costs, track, gates, ways)

    before, after = room_at_ends(vehicle)
    if plan.laps:
        lead, gates = int(before / SPACING), lapped(gates, plan.laps)
        track = round_and_round(track, -lead, lead + gates[-1] + int(after / SPACING))
    else:
        track, lead = extended(costs, track, before, after)
    stage = stage_through(terrain, vehicle, timed(costs, track.path, flat_out=track.risk < 0), gates + lead)
    laps, key = max(plan.laps, 1), course_key(terrain, vehicle, plan)
    jumps = tuple(lap * len(ways) + each.leg + 1 for lap in range(laps) for each in faults)
    stage = replace(stage, key=key).with_course(name=plan.name, laps=laps, jumps=jumps)
    return LaidCourse(stage.with_course(gold_time=plan.gold_times.get(key)) if jumps else stage, faults)


def check_size(plan: CoursePlan, lap: float, shortest: float) -> None:
    laps = max(plan.laps, 1)
    if lap < shortest:
        raise InputError(f"the course is too short: it has {lap:.0f} m, and needs {shortest:g} m")
    if lap * laps > LENGTHS[1]:
        has, limit = lap * laps / 1000, LENGTHS[1] / 1000
        raise InputError(f"the course is too long: it has {has:,.1f} km, and the limit is {limit:g} km")
    if len(plan.legs) * laps > MOST_GATES:
        raise InputError(
            f"the course has {len(plan.legs) * laps} gates in all its laps, and the limit is {MOST_GATES}"
        )


def _way(costs: Costs, start: complex, end: complex) -> Way:
    """Over a ramp that stands between the two, and faces the right way; or else as the planner goes."""
    west, east, south, north = *sorted((start.real, end.real)), *sorted((start.imag, end.imag))
    near = costs.terrain.edits.features.near(ROADS, (west - 20, south - 20, east + 20, north + 20))
    for foot, lip in sorted(
        (places_of(f.points).tolist() for f in near if f.kind == "ramp"),
        key=lambda ramp: abs(ramp[0] - start),
    ):
        local, forward = (foot - start) / (end - start), (lip - foot) / abs(lip - foot)
        between = (
            0 < local.real < 1 - abs(lip - foot) / abs(end - start) and abs(local.imag * (end - start)) < 15
        )
        if between and abs(np.angle(forward / (end - start))) < 0.5:
            first = foot - forward * min(_RUN_UP, abs(foot - start) / 2)
            last = lip + forward * min(_FLIGHT, abs(end - lip) * 0.7)
            parts = _planned(costs, start, first, 25.0), _straight(first, last), _way(costs, last, end)
            if abs(end - last) < 25.0:
                parts = *parts[:2], _straight(last, end)
            points, jumped = (np.concatenate([part[k] for part in parts]) for k in (0, 1))
            return Way(points, jumped, parts[0].problem or OVER_A_RAMP)
    return _planned(costs, start, end, 0.0)


def _planned(costs: Costs, start: complex, end: complex, shortest: float) -> Way:
    terrain, vehicle = costs.terrain, costs.vehicle
    if abs(end - start) <= shortest:
        return _straight(start, end)
    place = nearest_place(terrain, vehicle, (start.real, start.imag, 0.0), NEAR_GATE, TIP_MARGIN)
    try:
        route = plan_through(
            terrain,
            vehicle,
            place[:2] if place else (start.real, start.imag),
            [(end.real, end.imag)],
            within=NEAR_GATE,
            work=_LEG_WORK,
            racing=True,
            progress=lambda *_: costs.report_progress(),  # type: ignore[arg-type]
        )
    except NoRoute:
        return _straight(start, end)._replace(problem=f"the {vehicle.name} finds no way there but a jump")
    points = (route.x + 1j * route.y + costs.pivot * heading(route.yaw))[::3]
    return Way(points, np.zeros(len(points), bool))


def _swept(costs: Costs, arriving: Way, leaving: Way) -> tuple[Way, Way]:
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
            level = np.zeros(_CURVE + 1, bool)
            return (
                Way(
                    np.append(arriving.points[: -a - 1], curves[0]),
                    np.append(arriving.jumped[: -a - 1], level),
                    arriving.problem,
                ),
                Way(
                    np.append(curves[1], leaving.points[b + 1 :]),
                    np.append(level, leaving.jumped[b + 1 :]),
                    leaving.problem,
                ),
            )
    return arriving, leaving


def _straight(start: complex, end: complex) -> Way:
    points = resampled(np.array([start, end]), _STEP)
    return Way(points, np.ones(len(points), bool))


def _clear_of_faults(track: Track, gates: Ints) -> Ints:
    """In order and apart. A vehicle is put back at a gate, so each moves to a point that can be driven."""
    good, inner = which(np.isfinite(track.risk)), gates[1:-1]
    nearest = good[abs(good - inner[:, None]).argmin(axis=1)] if len(good) else inner
    gates[1:-1] = np.where(
        abs(nearest - inner) < np.minimum(np.diff(gates)[1:], np.diff(gates)[:-1]) / 2, nearest, inner
    )
    if (np.diff(gates) * SPACING < 2).any():
        raise InputError(f"gate {np.diff(gates).argmin() + 1} is too near the one before it")
    return gates


def _faults(costs: Costs, track: Track, gates: Ints, ways: list[Way]) -> list[Fault]:
    path, faults = track.path, []
    for leg, (first, last) in enumerate(pairwise(gates.tolist())):
        if ways[leg].problem:
            jumped = ways[leg].points[ways[leg].jumped]
            faults.append(Fault(leg, complex(jumped[len(jumped) // 2]), ways[leg].problem))
        elif len(broken := first + which(np.isinf(track.risk[first:last]))):
            hazards = costs.assess(path.points[broken[:9]], path.yaw[broken[:9]]).hazards
            words = hazard_words(int(hazards.max())) if hazards.any() else "cannot turn so tightly"
            place = complex(path.points[broken[0]])
            where = f"{broken[0] * SPACING:,.0f} m from the start, at {place.real:.0f},{place.imag:.0f}"
            faults.append(Fault(leg, place, f"the {costs.vehicle.name} {words} {where}"))
    return faults
