"""A drive in progress. Its parts each have one job, and what takes several of them is done here."""

from typing import NamedTuple

from sim.app.input.bindings import Bindings
from sim.app.session.cycle import next_in
from sim.app.session.destinations import Destination
from sim.app.session.document import Document
from sim.app.session.dressing import dress
from sim.app.session.garage import Garage
from sim.app.session.notices import Notices
from sim.app.session.panel import Panel
from sim.app.session.playback import Driver, Playback
from sim.app.session.recovery import is_recovery_file
from sim.app.session.sculptor import Sculptor
from sim.app.session.view_options import ViewOptions
from sim.app.settings.settings import Settings
from sim.render.camera.view import View
from sim.render.vehicle.interpolation import Snapshot
from sim.terrain.formats.saves import Place
from sim.terrain.perlin import PerlinTerrain
from sim.vehicles.contact.settle import CONTACTS
from sim.vehicles.places import start_for
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK, World


class Shot(NamedTuple):
    """The moment that a frame shows, and where it is seen from."""

    snapshot: Snapshot
    view: View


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
        self.playback: Playback = Playback(self._world_at(destination, vehicle, contact))
        self.view: ViewOptions = ViewOptions(self.notices)
        self.sculptor: Sculptor = Sculptor(destination.terrain)
        self.panel: Panel | None = None
        if self.settings.personal:
            self.document.welcome(self.bindings.label("open recovered"))

    @property
    def world(self) -> World:
        return self.playback.world

    @property
    def place(self) -> Place:
        return self.garage.place_of(self.world.state)

    @property
    def halted(self) -> bool:
        """Whether the drive stands still, in a pause or behind a panel."""
        return self.playback.paused or bool(self.panel and self.panel.pauses)

    @property
    def is_still(self) -> bool:
        """Whether, without input, the picture stays as it is."""
        fading = self.notices.showing or 0 < self.view.help_seconds < 1
        busy = self.playback.rewinding or self.sculptor.painting or self.document.loading
        return self.halted and not (busy or fading)

    def beat(self, driver: Driver, rewinding: bool = False) -> None:
        self.notices.age(TICK)
        if self.document.recovery_due:
            self.document.keep_in_background(self.place)
        if self.panel:
            self.panel.beat()
        if self.panel and self.panel.pauses:
            self.playback.hold_still()
            return
        self.sculptor.lead(self.world.vehicle, self.world.pose)
        self.sculptor.paint()
        self.playback.beat(driver, rewinding)
        self.view.beat(driving=bool(self.playback.controls.throttle))

    def move_camera(self, share: float, seconds: float) -> Snapshot:
        """Time has run `share` of the way into the present beat, and `seconds` since the last call."""
        snapshot = self.playback.snapshot(share)
        self.view.camera.follow(self.world.terrain, snapshot.vehicle, snapshot.pose, snapshot.speed, seconds)
        return snapshot

    def look(self, share: float, seconds: float, size: tuple[int, int]) -> Shot:
        """Move the camera and aim the brush, so that drawing the frame has nothing left to change."""
        snapshot = self.move_camera(share, seconds)
        view = self.view.camera.view(self.world.terrain, snapshot.vehicle, snapshot.pose, size)
        self.sculptor.aim(view)
        if self.panel:
            self.panel.size = size
        return Shot(snapshot, view)

    def choose_vehicle(self, vehicle: Vehicle) -> None:
        self.world.vehicle = vehicle
        self.playback.branch()
        self.notices.flash(vehicle.name[:1].upper() + vehicle.name[1:])

    def next_vehicle(self) -> None:
        self.choose_vehicle(self.garage.after(self.world.vehicle))

    def choose_scenery(self, scenery: str) -> None:
        self.settings.change(scenery=scenery)
        dress(self.world.terrain, scenery, personal=True)
        self.playback.follow_ground()

    def next_contact(self) -> None:
        self.world.contact = next_in(CONTACTS, self.world.contact)
        self.playback.branch()
        self.notices.flash(f"{self.world.contact.title()} contact")

    def recover(self) -> None:
        self.world.recover()
        self.playback.branch()
        self.view.camera.snap()
        self.notices.flash("Back on safe ground")

    def toggle_sculpting(self) -> None:
        self.sculptor.toggle()
        self.sculptor.lead(self.world.vehicle, self.world.pose)
        self.view.hide_help()
        self.notices.flash("Sculpting" if self.sculptor.active else "Sculpting off")

    def undo(self) -> None:
        self.sculptor.end_stroke()
        self.notices.flash("Undone" if self.world.terrain.undo() else "Nothing to undo")
        self.playback.follow_ground()

    def redo(self) -> None:
        self.sculptor.end_stroke()
        self.notices.flash("Redone" if self.world.terrain.redo() else "Nothing to redo")
        self.playback.follow_ground()

    def travel(self, destination: Destination | None) -> None:
        """Change terrain, unless there is nowhere to go or that would lose edits."""
        if destination is None:
            return
        self.sculptor.end_stroke()
        if not self.document.rescue(self.place):
            return
        terrain, vehicle = destination.terrain, destination.vehicle or self.world.vehicle
        self._receive(destination)
        self.document.open(destination)
        self.sculptor.move_to(terrain)
        self.playback.start(self._world_at(destination, vehicle, self.world.contact))
        self.view.camera.snap()
        if isinstance(terrain, PerlinTerrain):
            self.notices.flash(f"{terrain.name.title()}, seed {terrain.seed}")
        else:
            self.notices.flash("Proving ground" if terrain.kind == "course" else terrain.name)

    def open_panel(self, panel: Panel) -> None:
        self.sculptor.end_stroke()
        self.view.hide_help()
        self.panel = panel

    def close_panel(self) -> None:
        self.panel = None

    def close_something(self) -> bool:
        """Close what lies on top. False if nothing is open."""
        if self.panel:
            self.close_panel()
        elif self.view.all_keys:
            self.view.hide_help()
        elif self.sculptor.active:
            self.toggle_sculpting()
        else:
            return False
        return True

    def quit(self) -> None:
        if self.document.may_close(self.place):
            self.running = False

    def _receive(self, destination: Destination) -> None:
        """A save keeps the scenery that it was saved with."""
        if destination.save is None:
            dress(destination.terrain, self.settings.scenery, self.settings.personal)
        if destination.terrain.source.paths and not (destination.save and is_recovery_file(destination.save)):
            self.settings.remember(destination.terrain.source)

    def _world_at(self, destination: Destination, vehicle: Vehicle, contact: str) -> World:
        terrain = destination.terrain
        start = destination.start or start_for(terrain, vehicle)
        return World(terrain, self.garage.admit(vehicle), *start, contact)
