"""Starting races: a numbered stage, a course, a challenge or a record. Shift+G takes the same again."""

import weakref
from collections.abc import Callable, Iterable, MutableMapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sim.app.document.destinations import Destination
from sim.app.document.travel import Travel
from sim.app.drive.drive import Drive
from sim.app.modes.race import Race
from sim.app.profile import Profile
from sim.errors import InputError
from sim.jobs import Job
from sim.progress import Progress
from sim.rally.records import Record
from sim.rally.stage import LAST_STAGE, Stage, ground_name
from sim.runs.run import Run
from sim.terrain.courses import CoursePlan, Leg, named, replaced
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.watch import GroundWatch

if TYPE_CHECKING:
    from sim.rally.challenge import Challenge
    from sim.rally.stored import Found
    from sim.rally.ways import Way


_SAME_PLACE = 50.0  # m


class Stages:
    def __init__(self, drive: Drive, travel: Travel, profile: Profile) -> None:
        self._drive, self._travel, self._jobs = drive, travel, profile.jobs
        self._records, self._settings, self._notices = profile.records, profile.settings, profile.notices
        self.autopilot = False  # it drives the user's vehicle too
        self.race: Race | None = None  # the last one begun, until its ground is left
        self._plan: CoursePlan | None = None  # that it was laid from
        self._begun_for: object = None  # all else that decided its stage
        self._left_result: dict[str, Any] = {}  # of that race, once it is let go
        self._last: tuple[weakref.ref[Terrain], int] | None = None  # the last numbered stage, and its ground
        self._ahead: dict[int, Found | InputError] = {}  # the stages that were found for the menu
        self._looking: Job[Found] | None = None  # for the next of those
        self._watch = GroundWatch()

    @property
    def number(self) -> int:
        """Of the last stage on this ground, or 0."""
        return self._last[1] if self._last and self._last[0]() is self._drive.free.terrain else 0

    @property
    def here(self) -> complex:
        place = self._drive.place
        return complex(place.x, place.y)

    def update(self) -> None:
        """Let go of ground that was left, and give a course the medals that its author has just set."""
        race, terrain = self.race, self._drive.free.terrain
        if race and race.terrain is not terrain:
            self._left_result, self.race, self._begun_for = race.result(), None, None
        elif race and race.finished and race.gold_time and not race.course.gold_time and self._plan:
            plan = named(terrain.courses, self._plan.name)
            if plan and race.stage.key not in plan.gold_times:
                proven = replace(plan, gold_times={race.stage.key: race.gold_time})
                terrain.courses = replaced(terrain.courses, plan.name, proven)

    def result(self) -> dict[str, Any]:
        """Of the last race begun."""
        return self.race.result() if self.race else self._left_result

    def next_stage(self) -> None:
        self.start(self.number % LAST_STAGE + 1)

    def restart(self) -> None:
        """The last race as it was, or laid again if its ground, vehicle or course has changed."""
        self.update()
        self._drive.drive_freely()
        race, old, world = self.race, self._plan, self._drive.free.world
        plan = old and (named(world.terrain.courses, old.name) or old)
        changed = self._conditions() != self._begun_for or plan is not old
        if not race or (changed and race.stage.number):
            self.start(self.number or 1)
        elif changed and plan:
            self.race_course(plan)
        else:
            if world.vehicle.source != race.stage.vehicle.source:  # a challenge has its own
                self._drive.choose_vehicle(race.stage.vehicle)
            self.begin(race.stage_again, race.challenge, plan).judge_ground_as(race)

    def start(self, number: int) -> None:
        from sim.rally.laying import NEAR
        from sim.rally.stored import Found

        self.update()
        self._drive.drive_freely()
        last = self.race.stage if self.race and self._begun_for == self._conditions() else None
        if isinstance(found := self.found(number), Found):
            self.begin_found(found)
        elif last and last.number == number and abs(last.points[0] - self.here) < NEAR:
            self.begin(last)
        else:
            self._wait_for(f"Stage {number}", self._search(number, self.here), self.begin_found)

    def start_at_once(self, number: int, near: bool = False) -> Race:
        """Where there is no stage, this raises `InputError` instead of showing a notice."""
        self._drive.drive_freely()
        return self.begin_found(self._search(number, self.here if near else None)(lambda *_: None))

    def found(self, number: int) -> "Found | InputError | None":
        """That stage, or why there is none, if `look_ahead` has come to it."""
        from sim.rally.laying import district_of

        world = self._drive.free.world
        here = None if district_of(world.terrain, self.here) is None else self.here / _SAME_PLACE
        if self._watch.catch_up(world.terrain, world.vehicle, here and (here.real // 1, here.imag // 1)):
            self.forget_found()
        return self._ahead.get(number)

    def look_ahead(self, numbers: Iterable[int], then: Callable[[], None]) -> None:
        """Find the first of these that is not known yet, unless one is being looked for."""
        if (missing := [each for each in numbers if not self.found(each)]) and not self._looking:

            def keep(outcome: "Found | InputError") -> None:
                self._ahead[missing[0]], self._looking = outcome, None
                then()

            self._looking = self._jobs.start("A stage", self._search(missing[0], self.here))
            self._jobs.when_done(self._looking, keep, keep)

    def forget_found(self) -> None:
        self._stop_looking()
        self._ahead = {}

    def race_course(self, plan: CoursePlan, known: "MutableMapping[Leg, Way] | None" = None) -> None:
        """`known` are ways that have been planned for this ground and vehicle."""
        self._drive.drive_freely()
        self._wait_for(plan.name, self.course_search(plan, known), partial(self.begin_found, plan=plan))

    def course_search(
        self, plan: CoursePlan, known: "MutableMapping[Leg, Way] | None" = None
    ) -> "Callable[[Progress], Found]":
        from sim.rally.stored import course_search

        world = self._drive.free.world
        return course_search(
            world.terrain, world.vehicle, plan, self._records, {} if known is None else known
        )

    def race_challenge(self, run: Run) -> None:
        from sim.rally.challenge import challenge_in

        def go(challenge: "Challenge") -> None:
            self._go_and_begin(challenge.stage, challenge.terrain, challenge)

        self._wait_for("The challenge", lambda _: challenge_in(run), go)

    def race_record(self, key: str, record: Record) -> None:
        """On its own ground and in its own vehicle, wherever the user is now."""
        from sim.rally.stored import stored_stage
        from sim.runs.reading import begins_on, read_run

        ghost, path = self._records.ghost(key), self._records.ghost_file(key)
        if ghost is None or path is None:
            self._race_without_ghost(record)
            return
        here = working_copy(self._drive.free.terrain)

        def rebuild(progress: Progress) -> tuple[Stage, Terrain | None]:
            progress(0.0, "Reading the track")
            if begins_on(path, here):
                return stored_stage(here, key, record, ghost), None
            ground = read_run(path).grounds[0]
            stage = stored_stage(ground.terrain, key, record, ghost)
            return replace(stage, original=ground.original), ground.terrain

        self._wait_for(record.title, rebuild, lambda found: self._go_and_begin(*found))

    def begin_found(self, found: "Found", plan: CoursePlan | None = None) -> Race:
        from sim.rally.laying import NEAR

        for fault in found.faults:
            self._notices.warn(fault)
        if found.in_other_version:
            name = found.stage.vehicle.name
            self._notices.tell(f"Your record in another version of the {name} is in the menu")
        if (away := abs(found.stage.points[0] - self.here)) > NEAR:
            self._notices.flash(f"This start is {away / 1000:.1f} km from where you were", seconds=5.0)
        return self.begin(found.stage, plan=plan)

    def begin(
        self, stage: Stage, challenge: "Challenge | None" = None, plan: CoursePlan | None = None
    ) -> Race:
        """On the ground that is open."""
        terrain, rivals = self._drive.free.terrain, self._settings.rivals
        self._stop_looking()
        self._begun_for, self._plan = self._conditions(), plan
        self._last = weakref.ref(terrain), stage.number or self.number
        self.race = Race(terrain, stage, rivals, self.autopilot, self._records, challenge)
        self._drive.enter(self.race)
        return self.race

    def _search(self, number: int, here: complex | None) -> "Callable[[Progress], Found]":
        from sim.rally.stored import stage_search

        world = self._drive.free.world
        return stage_search(world.terrain, world.vehicle, number, self._records, here)

    def _wait_for(self, name: str, work: Callable[[Progress], Any], then: Callable[[Any], object]) -> None:
        self._stop_looking()
        self._drive.panels.wait_for(name, work, then)

    def _stop_looking(self) -> None:
        if self._looking:
            self._looking.cancel()
        self._looking = None

    def _race_without_ghost(self, record: Record) -> None:
        lost = "this record has no ghost that can be read, so its track is laid again"
        if not record.stage:
            self._notices.warn(
                "this record has no ghost that can be read: open its course or challenge again"
            )
        elif record.ground != ground_name(self._drive.free.terrain):
            self._notices.warn(f"{lost}: go to {record.ground}, and start stage {record.stage}")
        else:
            self._notices.warn(lost)
            for vehicle in [each for each in self._drive.garage if each.name == record.vehicle][:1]:
                self._drive.choose_vehicle(vehicle)
            self.start(record.stage)

    def _go_and_begin(
        self, stage: Stage, elsewhere: Terrain | None, challenge: "Challenge | None" = None
    ) -> None:
        x, y, yaw = stage.grid[0].tolist()
        if not elsewhere or self._travel.go(Destination(elsewhere, start=(x, y, yaw), has_scenery=True)):
            self._drive.choose_vehicle(stage.vehicle)
            self.begin(stage, challenge)

    def _conditions(self) -> object:
        world = self._drive.free.world
        return world.terrain.revision, world.vehicle
