"""A course as its author set it out. It is saved with the ground, and laid anew for each vehicle."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from sim.arrays import Points
from sim.errors import InputError

MOST_COURSES, MOST_GATES, MOST_LAPS = 100, 199, 9
LENGTHS = 100.0, 30_000.0  # m, with all its laps
LONGEST_NAME = 40  # letters

Leg = tuple[complex, complex]  # from one gate to the next, as east + i north


@dataclass(frozen=True, eq=False)
class CoursePlan:
    name: str
    gates: tuple[complex, ...] = ()  # the first is the start
    laps: int = 0  # of a loop. With 0, the last gate is the finish
    ways: Mapping[Leg, Points] = field(default_factory=dict)  # from a file; the planner joins the other legs
    gold_times: Mapping[str, float] = field(default_factory=dict)  # s that the author took, by a stage's key

    @property
    def legs(self) -> list[Leg]:
        return list(pairwise(self.gates + self.gates[: bool(self.laps)]))


Courses = tuple[CoursePlan, ...]  # of one ground, where no two have the same name


def named(courses: Courses, name: str) -> CoursePlan | None:
    return next((each for each in courses if each.name == name), None)


def unused_name(courses: Courses, stem: str) -> str:
    names = (f"{stem[: LONGEST_NAME - 4]} {number}" for number in count(1))
    return next(name for name in names if not named(courses, name))


def replaced(courses: Courses, name: str, plan: CoursePlan | None) -> Courses:
    """With `plan` last, and without the course of that name, whose gold times it keeps."""
    old, others = named(courses, name), tuple(each for each in courses if each.name != name)
    if plan is None:
        return others
    if named(others, plan.name):
        raise InputError(f"this ground already has a course called {plan.name}")
    if len(others) >= MOST_COURSES:
        raise InputError(f"a ground has at most {MOST_COURSES} courses: delete one in the menu")
    return *others, replace(plan, gold_times={**(old.gold_times if old else {}), **plan.gold_times})


def added(courses: Courses, plan: CoursePlan) -> Courses:
    """With `plan` last, under another name if its own is that of another course."""
    old = named(courses, plan.name)
    name = unused_name(courses, plan.name) if old and old.legs != plan.legs else plan.name
    return replaced(courses, name, replace(plan, name=name))
