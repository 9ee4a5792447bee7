"""`Drive`: which mode the user is in, and what they do to their vehicle and its ground."""

from functools import cache

from sim.app.drive.playback import Playback
from sim.app.drive.sculptor import Sculptor
from sim.app.drive.view_options import ViewOptions
from sim.app.modes.free_drive import FreeDrive
from sim.app.modes.mode import Mode
from sim.app.modes.replay import Replay
from sim.app.notices import Notices
from sim.app.panels import Panels
from sim.app.settings import Settings, next_in
from sim.arrays import Place
from sim.jobs import Jobs
from sim.runs.run import Run
from sim.terrain.formats.saves.contents import SavedVehicle
from sim.terrain.ground import Terrain
from sim.vehicles.contact.settle import CONTACTS
from sim.vehicles.places import start_for
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import BUILT_IN, load_vehicle
from sim.world import World

_built_in = cache(load_vehicle)


class Drive:
    def __init__(
        self,
        terrain: Terrain,
        vehicle: Vehicle,
        start: Place | None,
        contact: str,
        settings: Settings,
        notices: Notices,
        jobs: Jobs,
    ) -> None:
        self._settings, self._notices = settings, notices
        self.garage = [_built_in(name) for name in BUILT_IN]  # and after them, any that the user brings
        self.free = self._free_drive(terrain, vehicle, start, contact)  # it waits through a race or a replay
        self.playback, self.sculptor = Playback(self.free), Sculptor(terrain, notices)
        self.view, self.panels = ViewOptions(notices, settings), Panels(jobs, notices, self._make_room)

    @property
    def mode(self) -> Mode:
        return self.playback.mode

    @property
    def is_free(self) -> bool:
        return self.mode is self.free

    @property
    def halted(self) -> bool:
        """Whether it stands still, in a pause or behind a panel."""
        return self.playback.paused or self.panels.pausing

    @property
    def place(self) -> SavedVehicle:
        """What a save remembers. It holds a vehicle's whole file, unless that one is built in."""
        frame = (self.mode if self.mode.driven else self.free).frame.first
        vehicle, (x, y, _) = frame.vehicle, frame.pose.position.tolist()
        source = None if self.is_built_in(vehicle) else vehicle.source
        return SavedVehicle(vehicle.name, x, y, float(frame.pose.yaw), source)

    def is_built_in(self, vehicle: Vehicle) -> bool:
        return vehicle in self.garage[: len(BUILT_IN)]

    def enter(self, mode: Mode) -> None:
        """Go on in a race or a replay, or again in the user's own drive."""
        self.free.timeline.clear()
        self.playback.start(mode)
        if mode.driven and self.view.camera is self.view.trackside:
            self.view.camera = self.view.cameras["chase"]
        self.view.camera.snap()
        if self.panels.current and self.panels.current.ends_with_mode:
            self.panels.close()
        if not self.is_free:
            self.playback.paused = False
            self.view.hide_help()
            if self.sculptor.active:
                self.sculptor.toggle()

    def watch(self, run: Run, race: Mode | None = None) -> None:
        """A race is seen from beside its track."""
        self.enter(replay := Replay(run, race))
        if replay.course:
            self.view.camera = self.view.trackside
            self.view.camera.snap()

    def drive_freely(self) -> None:
        """Leave a race where the vehicle stands, or a replay for where it was left."""
        if not self.is_free:
            place = self.place
            self.free.world.place(place.x, place.y, place.yaw)
            self.enter(self.free)

    def move_to(self, terrain: Terrain, vehicle: Vehicle | None, start: Place | None) -> None:
        world = self.free.world
        self.sculptor.move_to(terrain)
        self.free = self._free_drive(terrain, vehicle or world.vehicle, start, world.contact)
        self.enter(self.free)

    def put(self, place: Place) -> None:
        self.free.world.place(*place)
        self._changed_by_hand()
        self.view.camera.snap()

    def choose_vehicle(self, vehicle: Vehicle) -> None:
        self.drive_freely()
        self.free.world.vehicle = self._admit(vehicle)
        self._changed_by_hand()
        self._settings.note_used("vehicles")
        self._notices.flash(vehicle.name[:1].upper() + vehicle.name[1:])

    def next_vehicle(self) -> None:
        self.choose_vehicle(next_in(self.garage, self.mode.frame.vehicle))

    def next_contact(self) -> None:
        self.drive_freely()
        world = self.free.world
        world.contact = next_in(CONTACTS, world.contact)
        self._changed_by_hand()
        self._notices.flash(f"{world.contact.title()} contact")

    def recover(self) -> None:
        if text := self.mode.recover():
            self.view.camera.snap()
            self._notices.flash(text)
        self.playback.hold_still()

    def toggle_sculpting(self) -> None:
        self.sculptor.toggle()
        self.sculptor.lead(self.playback.frame)
        self.view.hide_help()
        self._notices.flash("Sculpting" if self.sculptor.active else "Sculpting off")

    def undo(self) -> None:
        self.sculptor.end_stroke()
        self._notices.flash("Undone" if self.free.terrain.undo() else "Nothing to undo")
        self.playback.follow_ground()

    def redo(self) -> None:
        self.sculptor.end_stroke()
        self._notices.flash("Redone" if self.free.terrain.redo() else "Nothing to redo")
        self.playback.follow_ground()

    def _changed_by_hand(self) -> None:
        self.free.timeline.branch()
        self.playback.hold_still()

    def _make_room(self) -> None:
        """For a panel."""
        self.sculptor.end_stroke()
        self.view.hide_help()

    def _admit(self, vehicle: Vehicle) -> Vehicle:
        """The garage's own copy of this vehicle, which is added if it is new."""
        for known in self.garage:
            if known.source == vehicle.source:
                return known
        self.garage.append(vehicle)
        return vehicle

    def _free_drive(self, terrain: Terrain, vehicle: Vehicle, start: Place | None, contact: str) -> FreeDrive:
        start = start or start_for(terrain, vehicle)
        return FreeDrive(World(terrain, self._admit(vehicle), *start, contact, gravity="vertical"))
