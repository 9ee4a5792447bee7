"""Everything about a drive in progress, with no window: the world, its history and the toggles.

A beat is a sixtieth of a second of the user's time. It is usually one tick forward, but it is one back
while rewinding, a part of one in slow motion, and none in a pause.
"""

import os
import shlex
from collections.abc import Callable

from sim.app.session.breadcrumbs import Breadcrumbs
from sim.app.session.destinations import Destination, Loading
from sim.app.session.edit_saver import EditSaver
from sim.app.session.notices import Notices
from sim.app.session.sculptor import Sculptor
from sim.app.session.timeline import Timeline
from sim.errors import InputError
from sim.render.camera.cameras import CAMERAS
from sim.render.vehicle.interpolation import Snapshot, interpolate
from sim.render.vehicle.trail import Trail
from sim.terrain.formats.saves import Place
from sim.terrain.heightmap import HeightMap
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import BUILT_IN, load_vehicle
from sim.world import TICK, Controls, State, World

SLOW_MOTION = 5  # beats a tick
_FIRST_HELP = 12.0  # s that the keys show at the start, or
_HELP_WHILE_DRIVING = 2.5  # s once the driver has set off


class Session:
    def __init__(self, destination: Destination, vehicle: Vehicle, contact: str, seed: int) -> None:
        self.running = True
        self.paused = self.slow = self.rewinding = self.wireframe = self.explain = self.muted = False
        self.help_seconds = _FIRST_HELP  # infinite when asked for
        self.seed = seed
        self._warned_of_loss = False
        self.controls = Controls()
        self.notices = Notices()
        self.loading: Loading | None = None
        self.on_tick: Callable[[State], None] = lambda state: None
        self.cameras = {camera.name: camera() for camera in CAMERAS}
        self.camera = self.cameras["chase"]
        self.sculptor = Sculptor(destination.terrain)
        self.garage = [load_vehicle(name) for name in BUILT_IN]
        self._arrive(destination, vehicle, contact)

    def beat(self, controls: Controls, rewinding: bool) -> None:
        self.controls, self.rewinding = controls, rewinding
        self.notices.age(TICK)
        if controls.throttle and self.help_seconds <= _FIRST_HELP:
            self.help_seconds = min(self.help_seconds, _HELP_WHILE_DRIVING)
        self.help_seconds -= TICK
        self.sculptor.lead(self.world.vehicle, self.world.pose)
        self.sculptor.paint()

        if self.paused and not rewinding:
            self.world.follow_ground()
            self.hold_still()
        elif self.slow and self._beats_into_tick < SLOW_MOTION - 1:
            self._beats_into_tick += 1
        elif rewinding:
            self.tick_back()
        else:
            self.tick_forward()

    def tick_forward(self, replay: bool = False) -> None:
        self._before = self.world.state
        if not (replay and self.timeline.replay()):
            self.timeline.forward(self.controls)
        self._ticked()

    def tick_back(self) -> None:
        self._before = self.world.state
        if self.timeline.back():
            self._ticked()

    def hold_still(self) -> None:
        """Draw the present state, with nothing left of the last one."""
        self._before = self.world.state
        self._match_trail()

    def snapshot(self, share: float) -> Snapshot:
        """The vehicle as it is this far, from 0 to 1, into the present beat."""
        if self.slow:
            share = (self._beats_into_tick + share) / SLOW_MOTION
        return interpolate(self._before, self.world.state, share)

    def move_camera(self, snapshot: Snapshot, seconds: float) -> None:
        self.camera.follow(self.world.terrain, snapshot.vehicle, snapshot.pose, snapshot.speed, seconds)

    @property
    def is_still(self) -> bool:
        """Whether, without input, the picture stays as it is."""
        fading = self.notices.showing or 0 < self.help_seconds < 1
        return self.paused and not (self.rewinding or self.sculptor.painting or self.loading or fading)

    def travel(self, destination: Destination) -> bool:
        """Change terrain, unless that would lose edits."""
        self.sculptor.end_stroke()
        if not self.rescue_edits():
            return False
        self.sculptor.move_to(destination.terrain)
        self._arrive(destination, destination.vehicle or self.world.vehicle, self.world.contact)
        return True

    def open_in_background(self, name: str) -> None:
        if self.loading:
            self.notices.warn(f"{self.loading.name} is still loading; drop {name} again when it is done")
        else:
            self.loading = Loading(name)

    def check_loading(self) -> None:
        try:
            destination = self.loading.result() if self.loading else None
        except InputError as error:
            self.loading = None
            self.notices.warn(str(error))
            return
        if destination:
            self.loading = None
            if self.travel(destination):
                self.notices.flash(destination.terrain.name)

    def quit(self) -> None:
        """Stop, unless that would lose edits and the user has not been warned."""
        if self._warned_of_loss or self.rescue_edits():
            self.running = False
        else:
            self._warned_of_loss = True
            self.notices.warn("Make room on the disk and press Ctrl+S, or quit again to lose them")

    def rescue_edits(self) -> bool:
        """Whether the edits are now safe on the disk."""
        try:
            path = self.edit_saver.rescue(self.place)
        except InputError as error:
            self.notices.warn(f"your edits are not saved: {error}")
            return False
        if path:
            self.notices.tell(f"Your unsaved edits were kept. Open them with --terrain {quoted(str(path))}")
        return True

    @property
    def place(self) -> Place:
        vehicle, pose = self.world.vehicle, self.world.pose
        built_in = vehicle in self.garage[: len(BUILT_IN)]
        x, y, _ = pose.position.tolist()
        return Place(vehicle.name, x, y, float(pose.yaw), None if built_in else vehicle.source)

    def _arrive(self, destination: Destination, vehicle: Vehicle, contact: str) -> None:
        terrain = destination.terrain
        vehicle = next((known for known in self.garage if known.source == vehicle.source), vehicle)
        if vehicle not in self.garage:
            self.garage.append(vehicle)
        self.world = World(terrain, vehicle, *(destination.start or terrain.start()), contact)
        self.seed = getattr(terrain, "seed", self.seed)
        self.edit_saver, self.timeline = EditSaver(terrain, destination.save), Timeline(self.world)
        self.trail, self.breadcrumbs = Trail(vehicle), Breadcrumbs()
        self._before, self._beats_into_tick = self.world.state, 0
        self.camera.snap()
        for note in terrain.notes if isinstance(terrain, HeightMap) else ():
            self.notices.tell(note)

    def _ticked(self) -> None:
        state = self.world.state
        self._beats_into_tick = 0
        self._match_trail()
        self.trail.record(state)
        self.breadcrumbs.record(state)
        self.on_tick(state)

    def _match_trail(self) -> None:
        if self.trail.vehicle is not self.world.vehicle:
            self.trail = Trail(self.world.vehicle)


def quoted(path: str) -> str:
    """A path as it can be pasted into this system's shell."""
    if os.name == "nt":
        return f'"{path}"'
    return shlex.quote(path)
