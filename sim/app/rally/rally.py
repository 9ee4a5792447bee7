"""Starting stages: G takes the next, and Shift+G the same again. One that has a record keeps its track."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sim.app.document.destinations import Destination
from sim.app.rally.attempt import Attempt
from sim.app.rally.laying import lay_stage
from sim.app.rally.records import Record, Records, ghost_path
from sim.app.rally.stage import LAST_STAGE, Stage, ground_name
from sim.app.rally.stored import stored_stage
from sim.app.runs.reading import begins_on, read_run
from sim.app.runs.run import Scene
from sim.app.session.job import Job, Progress
from sim.app.session.session import Session
from sim.errors import InputError
from sim.terrain.ground import Terrain, working_copy
from sim.vehicles.spec.definition import Vehicle


class _Found(NamedTuple):
    stage: Stage
    faults: list[str]  # of the ghosts that could not be used
    in_other_version: bool  # the stage has no record in this vehicle, but has one in another of its name


class Rally:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.records = Records(session.settings.personal, session.notices.warn)
        self.autopilot = False  # it drives the user's vehicle too
        self.attempt: Attempt | None = None  # the last one begun
        self._begun_for: object = None  # all that decided its stage

    @property
    def number(self) -> int:
        """Of the last stage on this ground, or 0."""
        here = self.attempt and self.attempt.terrain is self._session.document.terrain
        return self.attempt.stage.number if self.attempt and here else 0

    def next_stage(self) -> None:
        self.start(self.number % LAST_STAGE + 1)

    def restart(self) -> None:
        self.start(self.number or 1)

    def start(self, number: int) -> None:
        self._session.drive_freely()
        if self.attempt and self._wanted(number) == self._begun_for:
            self._begin(self.attempt.stage)
        else:
            self._session.wait_for(Job(f"Stage {number}", self._search(number)), self._begin_found)

    def start_at_once(self, number: int) -> Attempt:
        """Where there is no stage, this raises `InputError` instead of showing a notice."""
        self._session.drive_freely()
        return self._begin_found(self._search(number)(lambda *_: None))

    def race_record(self, key: str, record: Record) -> None:
        """On its own ground and in its own vehicle, wherever the user is now."""
        session, ghost, path = self._session, self.records.ghost(key), ghost_path(key)
        if ghost is None:
            self._race_without_ghost(record)
            return
        here = working_copy(session.document.terrain)

        def rebuild(progress: Progress) -> tuple[Stage, Terrain | None]:
            progress(0.0, "Reading the track")
            elsewhere = None if begins_on(path, here) else read_run(path).grounds[0].terrain
            return stored_stage(elsewhere or here, key, record, ghost), elsewhere

        session.wait_for(Job(f"Stage {record.stage}", rebuild), lambda found: self._go_and_begin(*found))

    def _race_without_ghost(self, record: Record) -> None:
        session, lost = self._session, "this record has no ghost that can be read, so its track is laid again"
        if record.ground != ground_name(session.document.terrain):
            session.notices.warn(f"{lost}: go to {record.ground}, and start stage {record.stage}")
            return
        session.notices.warn(lost)
        for vehicle in [each for each in session.garage.vehicles if each.name == record.vehicle][:1]:
            session.choose_vehicle(vehicle)
        self.start(record.stage)

    def _go_and_begin(self, stage: Stage, elsewhere: Terrain | None) -> None:
        session = self._session
        if elsewhere:
            scenery, (x, y, yaw) = elsewhere.scenery, stage.grid[0].tolist()
            session.travel(Destination(elsewhere, start=(x, y, yaw)))
            if session.document.terrain is not elsewhere:  # the user's edits could not be kept
                return
            elsewhere.scenery = scenery  # arriving gave it the user's choice, which has other trees
        session.choose_vehicle(session.garage.admit(stage.vehicle))
        self._begin(stage)

    def _wanted(self, number: int) -> object:
        """All that decides the stage."""
        world = self._session.world
        return world.terrain, world.terrain.revision, world.vehicle, number

    def _search(self, number: int) -> Callable[[Progress], _Found]:
        """The work of finding the stage, for any thread. Ghosts are read here, since that may warn."""
        terrain, vehicle = self._session.world.terrain, self._session.world.vehicle
        names = ground_name(terrain), number, vehicle.name
        candidates = [
            (key, record, ghost)
            for key, record in reversed(self.records.all().items())
            if (record.ground, record.stage, record.vehicle) == names and (ghost := self.records.ghost(key))
        ]
        return partial(_find_stage, working_copy(terrain), vehicle, number, candidates)

    def _begin_found(self, found: _Found) -> Attempt:
        notices = self._session.notices
        for fault in found.faults:
            notices.warn(fault)
        if found.in_other_version:
            notices.tell(f"Your record in another version of the {found.stage.vehicle.name} is in the menu")
        return self._begin(found.stage)

    def _begin(self, stage: Stage) -> Attempt:
        session = self._session
        self._begun_for = self._wanted(stage.number)
        self.attempt = Attempt(
            session.world.terrain, stage, session.settings.rivals, self.autopilot, self.records
        )
        session.take_over(self.attempt)
        return self.attempt


def _find_stage(
    terrain: Terrain,
    vehicle: Vehicle,
    number: int,
    candidates: list[tuple[str, Record, Scene]],
    progress: Progress,
) -> _Found:
    """That of the first record that was set on this very ground in this very vehicle, or else a new one."""
    faults: list[str] = []
    in_other_version = False
    for key, record, ghost in candidates:
        try:
            if begins_on(ghost_path(key), terrain):
                if ghost.vehicle.source == vehicle.source:
                    return _Found(stored_stage(terrain, key, record, ghost), faults, False)
                in_other_version = True
        except InputError as error:
            faults.append(str(error))
    return _Found(lay_stage(terrain, vehicle, number, progress), faults, in_other_version)
