"""Starting stages: G takes the next, and Shift+G the same again. One that has a record keeps its track."""

import weakref
from typing import Any

from sim.app.document.destinations import Destination
from sim.app.document.travel import Travel
from sim.app.drive.drive import Drive
from sim.app.modes.race import Race
from sim.app.profile import Profile
from sim.progress import Progress
from sim.rally.records import Record
from sim.rally.stage import LAST_STAGE, Stage, ground_name
from sim.rally.stored import Found, stage_search, stored_stage
from sim.runs.reading import begins_on, read_run
from sim.terrain.ground import Terrain, working_copy


class Stages:
    def __init__(self, drive: Drive, travel: Travel, profile: Profile) -> None:
        self._drive, self._travel = drive, travel
        self._records, self._settings, self._notices = profile.records, profile.settings, profile.notices
        self.autopilot = False  # it drives the user's vehicle too
        self.race: Race | None = None  # the last one begun, until its ground is left
        self._last: tuple[weakref.ref[Terrain], int] | None = None  # its ground and its number
        self._left_result: dict[str, Any] = {}  # of that race, from then on
        self._begun_for: object = None  # all that decided its stage

    @property
    def number(self) -> int:
        """Of the last stage on this ground, or 0."""
        return self._last[1] if self._last and self._last[0]() is self._drive.free.terrain else 0

    def update(self) -> None:
        """Let go of ground that was left."""
        if self.race and not self.number:
            self._left_result, self.race, self._begun_for = self.race.result(), None, None

    def result(self) -> dict[str, Any]:
        """Of the last race begun."""
        return self.race.result() if self.race else self._left_result

    def next_stage(self) -> None:
        self.start(self.number % LAST_STAGE + 1)

    def restart(self) -> None:
        self.start(self.number or 1)

    def start(self, number: int) -> None:
        self._drive.drive_freely()
        world = self._drive.free.world
        if self.race and self._wanted(number) == self._begun_for:
            self._begin(self.race.stage)
        else:
            search = stage_search(world.terrain, world.vehicle, number, self._records)
            self._drive.panels.wait_for(f"Stage {number}", search, self._begin_found)

    def start_at_once(self, number: int) -> Race:
        """Where there is no stage, this raises `InputError` instead of showing a notice."""
        self._drive.drive_freely()
        world = self._drive.free.world
        return self._begin_found(
            stage_search(world.terrain, world.vehicle, number, self._records)(lambda *_: None)
        )

    def race_record(self, key: str, record: Record) -> None:
        """On its own ground and in its own vehicle, wherever the user is now."""
        ghost, path = self._records.ghost(key), self._records.ghost_file(key)
        if ghost is None or path is None:
            self._race_without_ghost(record)
            return
        here = working_copy(self._drive.free.terrain)

        def rebuild(progress: Progress) -> tuple[Stage, Terrain | None]:
            progress(0.0, "Reading the track")
            elsewhere = None if begins_on(path, here) else read_run(path).grounds[0].terrain
            return stored_stage(elsewhere or here, key, record, ghost), elsewhere

        self._drive.panels.wait_for(
            f"Stage {record.stage}", rebuild, lambda found: self._go_and_begin(*found)
        )

    def _race_without_ghost(self, record: Record) -> None:
        lost = "this record has no ghost that can be read, so its track is laid again"
        if record.ground != ground_name(self._drive.free.terrain):
            self._notices.warn(f"{lost}: go to {record.ground}, and start stage {record.stage}")
            return
        self._notices.warn(lost)
        for vehicle in [each for each in self._drive.garage if each.name == record.vehicle][:1]:
            self._drive.choose_vehicle(vehicle)
        self.start(record.stage)

    def _go_and_begin(self, stage: Stage, elsewhere: Terrain | None) -> None:
        x, y, yaw = stage.grid[0].tolist()
        if not elsewhere or self._travel.go(Destination(elsewhere, start=(x, y, yaw), has_scenery=True)):
            self._drive.choose_vehicle(stage.vehicle)
            self._begin(stage)

    def _wanted(self, number: int) -> object:
        """All that decides the stage."""
        world = self._drive.free.world
        return world.terrain, world.terrain.revision, world.vehicle, number

    def _begin_found(self, found: Found) -> Race:
        for fault in found.faults:
            self._notices.warn(fault)
        if found.in_other_version:
            name = found.stage.vehicle.name
            self._notices.tell(f"Your record in another version of the {name} is in the menu")
        return self._begin(found.stage)

    def _begin(self, stage: Stage) -> Race:
        self._begun_for = self._wanted(stage.number)
        self._last = weakref.ref(self._drive.free.terrain), stage.number
        self.race = Race(
            self._drive.free.terrain, stage, self._settings.rivals, self.autopilot, self._records
        )
        self._drive.enter(self.race)
        return self.race
