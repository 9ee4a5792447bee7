"""A drive in progress. Its parts each have one job, and what takes several of them is done here."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from sim.app.document.destinations import Destination
from sim.app.document.document import Document
from sim.app.document.dressing import dress
from sim.app.document.recovery import is_recovery_file
from sim.app.guidance.navigator import Navigator
from sim.app.input.bindings import Bindings
from sim.app.runs.replay import Replay
from sim.app.session.cycle import next_in
from sim.app.session.garage import Garage
from sim.app.session.job import Job
from sim.app.session.notices import Notices
from sim.app.session.panel import Panel
from sim.app.session.playback import Driver, Playback
from sim.app.session.sculptor import Sculptor
from sim.app.session.view_options import ViewOptions
from sim.app.session.waiting import Waiting
from sim.app.settings.settings import Settings
from sim.errors import InputError
from sim.render.camera.view import View
from sim.render.vehicle.interpolation import Snapshot
from sim.terrain.formats.saves import SavedVehicle
from sim.terrain.perlin import PerlinTerrain
from sim.vehicles.contact.settle import CONTACTS
from sim.vehicles.places import start_for
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK, World

_T = TypeVar("_T")


class Shot(NamedTuple):
    """The moment that a frame shows, and where it is seen from."""

    snapshot: Snapshot
    view: View
    rivals: Snapshot | None = None


class Session:
    def __init__(
        self,
        destination: Destination,
        vehicle: Vehicle,
        contact: str = "sprung",
        settings: Settings | None = None,
        notices: Notices | None = None,
    ) -> None:
        self.running = True
        self.settings, self.notices = settings or Settings(), notices or Notices()
        self.bindings, self.garage = Bindings(self.settings.keys), Garage()
        self._receive(destination)
        self.document: Document = Document(destination, self.settings.seed, self.notices)
        self._own_world = self._world_at(destination, vehicle, contact)  # it waits through a race or a replay
        self.playback: Playback = Playback(self._own_world)
        self.view: ViewOptions = ViewOptions(self.notices, self.settings)
        self.sculptor: Sculptor = Sculptor(destination.terrain)
        self.panel: Panel | None = None
        self.navigator: Navigator = Navigator(self)
        if destination.run:
            self.take_over(Replay(destination.run))
        if self.settings.personal:
            self.document.welcome(self.bindings.label("open recovered"))

    @property
    def world(self) -> World:
        return self.playback.world

    @property
    def watching(self) -> bool:
        return isinstance(self.world, Replay)

    @property
    def place(self) -> SavedVehicle:
        return self.garage.place_of((self._own_world if self.watching else self.world).state)

    @property
    def halted(self) -> bool:
        """Whether the drive stands still, in a pause or behind a panel."""
        return self.playback.paused or bool(self.panel and self.panel.pauses)

    @property
    def hidden(self) -> bool:
        """Whether a panel shows a scene of its own instead."""
        return bool(self.panel and self.panel.hides_drive)

    @property
    def is_still(self) -> bool:
        """Whether, without input, the picture stays as it is."""
        moving = self.playback.rewinding or self.playback.controls.steer or self.sculptor.painting
        waiting = self.document.loading or self.navigator.search or (self.panel and self.panel.busy)
        return self.halted and not (moving or waiting or self.notices.showing)

    def beat(self, driver: Driver, rewinding: bool = False) -> None:
        self.notices.age(TICK)
        if self.document.recovery_due:
            self.document.keep_in_background(self.place)
        if self.panel:
            self.panel.beat()
        if not self.hidden:
            self.navigator.beat(rewinding)
        if self.panel and self.panel.pauses:
            self.playback.hold_still()
            return
        self.sculptor.lead(self.world.vehicle, self.world.pose)
        self.sculptor.paint()
        self.playback.beat(self.navigator.driver(driver), rewinding)
        self.view.beat(driving=bool(self.playback.controls.throttle))

    def move_camera(self, share: float, seconds: float) -> Snapshot:
        """Time has run `share` of the way into the present beat, and `seconds` since the last call."""
        snapshot = self.playback.snapshot(share)
        seconds = 0.0 if self.hidden else seconds
        self.view.camera.follow(self.world.terrain, snapshot.vehicle, snapshot.pose, snapshot.speed, seconds)
        return snapshot

    def look(self, share: float, seconds: float, size: tuple[int, int]) -> Shot:
        """Move the camera and aim the brush, so that drawing the frame has nothing left to change."""
        snapshot = self.move_camera(share, seconds)
        view = self.view.camera.view(self.world.terrain, snapshot.vehicle, snapshot.pose, size)
        self.sculptor.aim(view)
        if self.panel:
            self.panel.size = size
        return Shot(snapshot, view, self.playback.rivals(share))

    def choose_vehicle(self, vehicle: Vehicle) -> None:
        self.drive_freely()
        self.world.vehicle = vehicle
        self.playback.branch()
        self.settings.note_used("vehicles")
        self.notices.flash(vehicle.name[:1].upper() + vehicle.name[1:])

    def next_vehicle(self) -> None:
        self.choose_vehicle(self.garage.after(self.world.vehicle))

    def choose_scenery(self, scenery: str) -> None:
        self.drive_freely()
        self.settings.change(scenery=scenery)
        dress(self.world.terrain, scenery, personal=True)
        self.playback.follow_ground()

    def next_contact(self) -> None:
        self.drive_freely()
        self.world.contact = next_in(CONTACTS, self.world.contact)
        self.playback.branch()
        self.notices.flash(f"{self.world.contact.title()} contact")

    def recover(self) -> None:
        if self.watching:
            self.playback.seek(0)
            return
        self.world.recover()
        self.playback.branch()
        self.view.camera.snap()
        self.notices.flash(
            "Back on safe ground" if self.world is self._own_world else "Back to the last gate"
        )

    def toggle_sculpting(self) -> None:
        if self.watching and not self.sculptor.active:
            self.notices.flash("A replay cannot be sculpted; Esc leaves it")
            return
        self.sculptor.toggle()
        self.sculptor.lead(self.world.vehicle, self.world.pose)
        self.view.hide_help()
        self.notices.flash("Sculpting" if self.sculptor.active else "Sculpting off")

    def undo(self) -> None:
        self.sculptor.end_stroke()
        self.notices.flash("Undone" if self.document.terrain.undo() else "Nothing to undo")
        self.playback.follow_ground()

    def redo(self) -> None:
        self.sculptor.end_stroke()
        self.notices.flash("Redone" if self.document.terrain.redo() else "Nothing to redo")
        self.playback.follow_ground()

    def travel(self, destination: Destination | None) -> None:
        """Change terrain, unless there is nowhere to go or that would lose edits."""
        if destination is None:
            return
        if destination.run:
            self.take_over(Replay(destination.run))
            return
        self.sculptor.end_stroke()
        if not self.document.rescue(self.place):
            return
        terrain, vehicle = destination.terrain, destination.vehicle or self._own_world.vehicle
        self._receive(destination)
        self.document.open(destination)
        self.sculptor.move_to(terrain)
        self._own_world = self._world_at(destination, vehicle, self._own_world.contact)
        self.take_over(self._own_world)
        if isinstance(terrain, PerlinTerrain):
            self.notices.flash(f"{terrain.name.title()}, seed {terrain.seed}")
        else:
            self.notices.flash("Proving ground" if terrain.kind == "course" else terrain.name)

    def take_over(self, world: World) -> None:
        """Go on in a race or a replay, or again in the user's own world."""
        self.playback.start(world)
        self.view.camera.snap()
        # What a panel waits for was meant for the last world, and one that hides the new world is in the way.
        if isinstance(self.panel, Waiting) or self.hidden:
            self.close_panel()
        if world is not self._own_world:
            self.playback.paused = False
            self.view.hide_help()
            if self.sculptor.active:
                self.sculptor.toggle()

    def drive_freely(self) -> None:
        """Leave a race where the vehicle stands, or a replay for where it was left."""
        if self.world is not self._own_world:
            place = self.place
            self._own_world.place(place.x, place.y, place.yaw)
            self.take_over(self._own_world)

    def wait_for(self, job: Job[_T], then: Callable[[_T], object]) -> None:
        """A person sees its progress and may cancel it. A script simply waits, so that it repeats exactly."""

        def finish() -> None:
            if isinstance(self.panel, Waiting):
                self.close_panel()
            try:
                result = job.wait()
            except InputError as error:
                self.notices.warn(str(error))
            else:
                then(result)

        if self.settings.personal:
            self.open_panel(Waiting(job, finish))
        else:
            finish()

    def open_panel(self, panel: Panel) -> None:
        self.close_panel()
        self.sculptor.end_stroke()
        self.view.hide_help()
        self.panel = panel

    def close_panel(self) -> None:
        panel, self.panel = self.panel, None
        if panel:
            panel.closed()

    def close_something(self) -> bool:
        """Close what lies on top. False if nothing is open."""
        if self.panel:
            self.close_panel()
        elif self.navigator.waiting:
            self.navigator.clear()
        elif self.view.all_keys:
            self.view.hide_help()
        elif self.sculptor.active:
            self.toggle_sculpting()
        elif self.world is not self._own_world:
            self.drive_freely()
        else:
            return False
        return True

    def quit(self) -> None:
        if self.document.may_close(self.place):
            self.running = False

    def _receive(self, destination: Destination) -> None:
        """A save or a run keeps the scenery that it was saved with."""
        if destination.run:
            return
        if destination.save is None:
            dress(destination.terrain, self.settings.scenery, self.settings.personal)
        if destination.terrain.source.paths and not (destination.save and is_recovery_file(destination.save)):
            self.settings.remember(destination.terrain.source)

    def _world_at(self, destination: Destination, vehicle: Vehicle, contact: str) -> World:
        terrain = destination.terrain
        start = destination.start or start_for(terrain, vehicle)
        return World(terrain, self.garage.admit(vehicle), *start, contact, gravity="vertical")
