"""Laying a course that somebody has set out, for one vehicle."""

from collections.abc import MutableMapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim.arrays import Ints, which
from sim.errors import InputError
from sim.navigation.path import SPACING
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.ends import hazard_words
from sim.navigation.planning.speeds import timed
from sim.progress import Progress, StagedProgress
from sim.rally.stage import Stage, key_of, lapped, room_at_ends, stage_through
from sim.rally.track import Track, extended, points_at, round_and_round, track_along
from sim.rally.ways import LEG_WORK, Way, swept, way_between
from sim.runs.grounds import fingerprint
from sim.terrain.courses import LENGTHS, MOST_GATES, CoursePlan, Leg
from sim.terrain.features.lines import distances
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN

_WORK_A_METRE = 150  # for patching the track; see `Costs.work`
_LEAST_LEG = 2.0  # m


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
    check_size(plan, sum(apart := [abs(b - a) for a, b in plan.legs]), 0.0)
    _check_apart(
        [np.inf if leg in plan.ways else metres for leg, metres in zip(plan.legs, apart, strict=True)]
    )
    report, share = StagedProgress(progress), 0.6 / len(plan.legs)
    costs = Costs(terrain, vehicle, TIP_MARGIN, report.advance, 0)
    for number, leg in enumerate(plan.legs):
        report.stage(share * number, share * (number + 1), f"Planning leg {number + 1}")
        if leg not in known:
            given = plan.ways.get(leg)
            known[leg] = way_between(costs, *leg) if given is None else Way.driven(given)
    ways = [known[leg] for leg in plan.legs]
    for number in range(not plan.laps, len(ways)):
        if not all(plan.legs[k] in plan.ways for k in (number - 1, number)):
            ways[number - 1], ways[number] = swept(costs, ways[number - 1], ways[number])
    line, jumped, _ = Way.joined(*ways)
    check_size(plan, length := distances(line)[-1], LENGTHS[0])

    report.stage(0.6, 1.0, "Checking the track")
    costs = Costs(terrain, vehicle, TIP_MARGIN, report.advance, LEG_WORK + int(_WORK_A_METRE * length))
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


def _check_apart(legs: list[float]) -> None:
    if min(legs) < _LEAST_LEG:
        raise InputError(f"the two gates of leg {np.argmin(legs) + 1} are too near each other")


def _clear_of_faults(track: Track, gates: Ints) -> Ints:
    """In order and apart. A vehicle is put back at a gate, so each moves to a point that can be driven."""
    good, inner = which(np.isfinite(track.risk)), gates[1:-1]
    nearest = good[abs(good - inner[:, None]).argmin(axis=1)] if len(good) else inner
    gates[1:-1] = np.where(
        abs(nearest - inner) < np.minimum(np.diff(gates)[1:], np.diff(gates)[:-1]) / 2, nearest, inner
    )
    _check_apart((np.diff(gates) * SPACING).tolist())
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
