"""The member of a save that holds its courses."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.arrays import Points, finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain.courses import LENGTHS, LONGEST_NAME, MOST_COURSES, MOST_GATES, MOST_LAPS, CoursePlan
from sim.terrain.features.feature import REACH, places_of, rows_of
from sim.terrain.labels import plain_text

if TYPE_CHECKING:
    from zipfile import ZipFile

_MEMBER = "courses.json"
_MOST_BYTES = 64 << 20


def write_courses(archive: "ZipFile", courses: Sequence[CoursePlan]) -> None:
    import zipfile

    records = [
        {
            "name": each.name,
            "gates": rows_of(np.array(each.gates, complex)).tolist(),
            "laps": each.laps,
            "ways": [rows_of(each.ways[leg]).tolist() if leg in each.ways else None for leg in each.legs],
            "gold_times": dict(each.gold_times),
        }
        for each in courses
    ]
    if records:
        archive.writestr(_MEMBER, json.dumps(records), zipfile.ZIP_DEFLATED)


def read_courses(archive: "ZipFile") -> tuple[CoursePlan, ...]:
    if _MEMBER not in archive.namelist():
        return ()
    with archive.open(_MEMBER) as member:
        records = json.loads(member.read(_MOST_BYTES))
    if len(records) > MOST_COURSES:
        raise InputError(f"it has {len(records):,} courses, and the limit is {MOST_COURSES}")
    return tuple(map(_course, records))


def _course(record: dict[str, Any]) -> CoursePlan:
    gates, laps = (
        _places(record["gates"]),
        int(finite_number("a course's laps", record["laps"], 0, MOST_LAPS)),
    )
    times = {key: finite_number("a gold time", time, 0, 1e6) for key, time in record["gold_times"].items()}
    plan = CoursePlan(plain_text(record["name"], LONGEST_NAME), tuple(gates.tolist()), laps, gold_times=times)
    ways = {leg: _places(way) for leg, way in zip(plan.legs, record["ways"], strict=True) if way is not None}
    if len(gates) > MOST_GATES or any(abs(np.diff(way)).sum() > LENGTHS[1] for way in ways.values()):
        raise InputError("it is damaged: a course is far too large")
    return replace(plan, ways=ways)


def _places(rows: Any) -> Points:
    (values,) = finite_arrays(course=rows)
    if values.ndim != 2 or values.shape[1] != 2 or abs(values).max() > REACH:
        raise InputError("it is damaged: a course's points are impossible")
    return places_of(values)
