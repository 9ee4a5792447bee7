"""The ground that is open, the file that keeps its edits, and whatever is being opened next."""

import os
import shlex
import time
from typing import Any

from sim.app.document.destinations import NAMED_TERRAINS, Destination, Loading
from sim.app.document.edit_saver import EditSaver
from sim.app.document.ground_ring import GroundRing, OpenGround
from sim.app.document.recovery import KEPT_FOR, clear_old_files, recovery_files
from sim.app.session.notices import Notices
from sim.errors import InputError
from sim.terrain.formats.saves import SavedVehicle
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain


class Document:
    def __init__(self, destination: Destination, seed: int, notices: Notices) -> None:
        self._notices = notices
        self.seed = seed  # of the last endless ground, and so of the next
        self.loading: Loading | None = None
        self._warned_of_loss = False
        self._personal = False
        self._ring = GroundRing(seed)
        self.open(destination)

    @property
    def recovery_due(self) -> bool:
        return self._ground.saver.due

    def welcome(self, key: str) -> None:
        """A person is driving: T visits every landscape, and `key` opens edits left by earlier runs."""
        self._personal, self._ring.names = True, NAMED_TERRAINS
        clear_old_files()
        for newest in recovery_files()[:1]:
            if time.time() - newest.time < KEPT_FOR:
                self._notices.offer(f"Press {key} to open your unsaved edits: {newest.ground}, {newest.when}")

    def open(self, destination: Destination) -> None:
        """Call `rescue` first."""
        terrain = self.terrain = destination.terrain
        self.seed = getattr(terrain, "seed", self.seed)
        ground = self._ring.find(terrain)
        if ground is None:
            saver = EditSaver(terrain, destination.save, self._notices)
            ground = OpenGround(terrain, saver, destination.save)
            for note in terrain.notes if isinstance(terrain, HeightMap) else ():
                self._notices.tell(note)
        self._ring.enter(ground)
        self._ground: OpenGround = ground

    def open_recovered(self) -> None:
        """The newest recovery file that is not open yet."""
        files = recovery_files() if self._personal else []
        self._notices.withdraw_offers()
        if files:
            self.load_in_background(str(files[0].path))
        else:
            self._notices.flash("No unsaved edits to open")

    def named(self, name: str, seed: int) -> Destination:
        """A landscape or the course, with the edits made on it in this run."""
        return self._ring.named(name, seed)

    def next_landscape(self) -> Destination:
        return self._ring.after(self._ground)

    def next_seed(self) -> Destination | None:
        """Each seed leads to the same next one, so that a script gives the same drive every time."""
        if not isinstance(self.terrain, PerlinTerrain):
            self._notices.flash("A map has no seed; the next landscape is endless")
            return None
        seed = (self.seed * 21 + 7_919) % 100_000  # passes all 100,000 before it repeats
        return self.named(self.terrain.landscape, seed)

    def load_in_background(self, *names: str, **options: Any) -> None:
        if self.loading:
            self._notices.warn(f"{self.loading.name} is still loading; drop {names[0]} again when it is done")
        else:
            self.loading = Loading(*names, **options)

    def take_loaded(self) -> Destination | None:
        """What was loading, once it is ready. A file that fails only shows its message."""
        try:
            destination = self.loading.result() if self.loading else None
        except InputError as error:
            self.loading = None
            self._notices.warn(str(error))
            return None
        if destination:
            self.loading = None
        return destination

    def save(self, place: SavedVehicle) -> None:
        try:
            self._notices.tell(f"Saved {self._ground.saver.save(place)}")
        except InputError as error:
            self._notices.warn(str(error))

    def keep_in_background(self, place: SavedVehicle) -> None:
        self._ground.saver.keep_in_background(place)

    def rescue(self, place: SavedVehicle) -> bool:
        """Put unsaved edits in a recovery file. Returns whether they are now safe on the disk."""
        self._ground.left_at = place.x, place.y, place.yaw
        try:
            path = self._ground.saver.rescue(place)
        except InputError as error:
            self._notices.warn(f"your edits are not saved: {error}")
            return False
        if path:
            self._notices.tell(f"Your unsaved edits were kept. Open them with --terrain {_quoted(str(path))}")
        return True

    def close(self) -> None:
        """Call `rescue` first. Other programs may then open this one's recovery files."""
        self._ring.close()

    def may_close(self, place: SavedVehicle) -> bool:
        """False if quitting would lose edits and the user has not yet been warned."""
        if self._warned_of_loss or self.rescue(place):
            return True
        self._warned_of_loss = True
        self._notices.warn("Make room on the disk and press Ctrl+S, or quit again to lose them")
        return False


def _quoted(path: str) -> str:
    """A path as it can be pasted into this system's shell."""
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)
