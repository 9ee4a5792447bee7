"""Setting out a course. After each change the planner joins its gates again, in the background."""

import weakref
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sim.app.drive.drive import Drive
from sim.app.notices import Notices
from sim.app.rally.stages import Stages
from sim.errors import InputError
from sim.jobs import Job, Jobs
from sim.terrain.construction import onto_road
from sim.terrain.courses import (
    LONGEST_NAME,
    MOST_GATES,
    MOST_LAPS,
    CoursePlan,
    Leg,
    added,
    named,
    replaced,
    unused_name,
)
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.labels import plain_text
from sim.terrain.watch import GroundWatch
from sim.vehicles.places import nearest_place

if TYPE_CHECKING:
    from sim.rally.courses import LaidCourse
    from sim.rally.ways import Way


_APART = 10.0  # m between one gate and the next, at the least
_FIRST_LAPS = 2


class CourseEditor:
    def __init__(self, drive: Drive, stages: Stages, jobs: Jobs, notices: Notices) -> None:
        self._drive, self._stages, self._jobs, self._notices = drive, stages, jobs, notices
        self.plan: CoursePlan | None = None  # None while no course is being built
        self.ways: dict[Leg, Way] = {}  # as far as they have been planned
        self.laid: LaidCourse | None = None
        self.problem = ""  # why it cannot be laid
        self.job: Job[LaidCourse] | None = None
        self._undone: list[CoursePlan] = []
        self._before: list[CoursePlan] = []
        self._ground, self._watch = weakref.ref(self._terrain), GroundWatch()

    @property
    def _terrain(self) -> Terrain:
        return self._drive.free.terrain

    def open(self, plan: CoursePlan | None) -> None:
        """None begins a new one."""
        self.close()
        self._drive.drive_freely()
        self.plan = plan or CoursePlan(unused_name(self._terrain.courses, "Course"))
        self._ground, self.ways = weakref.ref(self._terrain), {}
        self._lay()

    def close(self) -> None:
        self._stop()
        self.plan, self._before, self._undone = None, [], []

    def update(self) -> None:
        """Other ground ends the building. Another vehicle, sculpting or new medals have it laid again."""
        if self._ground() is not self._drive.mode.terrain:
            self.close()
        if self.plan:
            stored = named(self._terrain.courses, self.plan.name) or self.plan
            if self._is_outdated() or stored is not self.plan or not (self.job or self.laid or self.problem):
                self.plan = stored
                self._lay()

    def add(self, at: complex, slack: float, before: int | None = None) -> None:
        """A gate within `slack` metres of a place: the last one, unless it goes `before` another."""
        assert self.plan
        gates = list(self.plan.gates)
        if len(gates) >= MOST_GATES:
            self._notices.warn(f"a course has at most {MOST_GATES} gates")
        elif (place := self._place_for(at, slack)) is not None:
            gates.insert(len(gates) if before is None else before, place)
            self._set_gates(gates)

    def move(self, gate: int, at: complex, slack: float) -> None:
        assert self.plan
        if (place := self._place_for(at, slack)) is not None:
            self._set_gates([place if k == gate else each for k, each in enumerate(self.plan.gates)])

    def remove(self, gate: int) -> None:
        assert self.plan
        self._set_gates([each for k, each in enumerate(self.plan.gates) if k != gate])

    def next_laps(self) -> None:
        """Close the loop, then more and more laps, and at last open it again."""
        assert self.plan
        if len(self.plan.gates) < 3:
            self._notices.flash("A loop needs three gates")
        else:
            laps = [0, *range(_FIRST_LAPS, MOST_LAPS + 1), 1]
            self._change(replace(self.plan, laps=laps[(laps.index(self.plan.laps) + 1) % len(laps)]))

    def rename(self, name: str) -> None:
        if self.plan and (name := plain_text(name, LONGEST_NAME)):
            self._change(replace(self.plan, name=name))

    def undo(self) -> None:
        self._step(self._before, self._undone, "undo")

    def redo(self) -> None:
        self._step(self._undone, self._before, "redo")

    def delete(self, plan: CoursePlan) -> None:
        self._terrain.courses = replaced(self._terrain.courses, plan.name, None)
        self.close()

    def race(self) -> None:
        assert self.plan
        if self.problem:
            self._notices.warn(self.problem)
        else:
            self._stop()
            self._stages.race_course(self.plan, self.ways)

    def open_track(self, name: str) -> None:
        """Make a course of a file's line, and race it."""
        from sim.rally.importing import course_in_file

        terrain, copy = self._terrain, working_copy(self._terrain)

        def race(plan: CoursePlan) -> None:
            try:
                terrain.courses = added(terrain.courses, plan)
                self._stages.race_course(terrain.courses[-1])
            except InputError as error:
                self._notices.warn(error)

        self._drive.panels.wait_for(Path(name).name, lambda _: course_in_file(copy, name), race)

    def _place_for(self, at: complex, slack: float) -> complex | None:
        """On a road if one is that near, and where the vehicle can stand."""
        from sim.rally.ways import NEAR_GATE

        terrain, vehicle = self._terrain, self._drive.free.world.vehicle
        if not terrain.land.on_map(np.array(at.real), np.array(at.imag)):
            self._notices.flash("That is off the map")
            return None
        at = complex(onto_road(terrain, np.array([at]), slack)[0][0])
        place = nearest_place(terrain, vehicle, (at.real, at.imag, 0.0), max(slack, NEAR_GATE))
        if place is None:
            self._notices.flash(f"The {vehicle.name} cannot stand there")
        return place and complex(round(place[0], 2), round(place[1], 2))

    def _set_gates(self, gates: list[complex]) -> None:
        assert self.plan
        plan = replace(self.plan, gates=tuple(gates), laps=self.plan.laps * (len(gates) > 2))
        new = set(plan.legs) - set(self.plan.legs)
        if len(gates) >= len(self.plan.gates) and any(abs(b - a) < _APART for a, b in new):
            self._notices.flash("That is too near another gate")
        else:
            self._change(plan)

    def _change(self, plan: CoursePlan) -> None:
        assert self.plan
        old = self.plan
        if self._put(plan):
            self._before, self._undone = [*self._before, old], []

    def _step(self, source: list[CoursePlan], target: list[CoursePlan], word: str) -> None:
        if not (source and (old := self.plan)):
            self._notices.flash(f"Nothing to {word}")
        elif self._put(source[-1]):
            source.pop()
            target.append(old)

    def _put(self, plan: CoursePlan) -> bool:
        assert self.plan
        terrain = self._terrain
        try:
            terrain.courses = replaced(terrain.courses, self.plan.name, plan if plan.gates else None)
        except InputError as error:
            self._notices.warn(error)
            return False
        self.plan = terrain.courses[-1] if plan.gates else plan
        self._lay()
        return True

    def _is_outdated(self) -> bool:
        if outdated := bool(self._watch.catch_up(self._terrain, self._drive.free.world.vehicle)):
            self.ways = {}
        return outdated

    def _lay(self) -> None:
        from sim.rally.courses import lay_course

        assert self.plan
        self._stop()
        self._is_outdated()
        world, self.laid, self.problem = self._drive.free.world, None, ""

        def end(laid: "LaidCourse | None", problem: object = "") -> None:
            self.job, self.laid, self.problem = None, laid, str(problem)

        work = partial(lay_course, working_copy(world.terrain), world.vehicle, self.plan, known=self.ways)
        self.job = self._jobs.start(self.plan.name, work)
        self._jobs.when_done(self.job, end, partial(end, None))

    def _stop(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None
