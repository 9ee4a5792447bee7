"""The ground that is open, and the file that keeps its edits."""

import os
import shlex

from sim.app.document.destinations import Destination, apply_scenery
from sim.app.document.edit_saver import EditSaver
from sim.app.document.ground_ring import GroundRing, OpenGround
from sim.app.profile import Profile
from sim.errors import InputError
from sim.files import file_stem
from sim.terrain.formats.saves.contents import SavedVehicle
from sim.terrain.heightmap import HeightMap


class Document:
    def __init__(self, destination: Destination, profile: Profile) -> None:
        self._profile, self._notices = profile, profile.notices
        self.seed = profile.settings.seed  # of the last endless ground, and so of the next
        self._warned_of_loss = False
        self._ring = GroundRing(profile.landscapes, self.seed)
        self.open(destination)

    @property
    def recovery_due(self) -> bool:
        return self._ground.saver.due

    def open(self, destination: Destination) -> None:
        """Call `rescue` first."""
        terrain = self.terrain = destination.terrain
        settings, self.seed = self._profile.settings, getattr(terrain, "seed", self.seed)
        if not destination.has_scenery:
            apply_scenery(terrain, settings.scenery, self._profile.own_scenery)
        if terrain.source.paths and not (destination.run or destination.challenge):
            settings.remember(terrain.source)
        if destination.place:
            settings.remember_place(*destination.place[0], destination.place[1])
        ground = self._ring.find(terrain)
        if ground is None:
            saver = EditSaver(terrain, destination.save, self._notices, self._profile.jobs)
            ground = OpenGround(terrain, saver, destination.save)
            for note in terrain.notes if isinstance(terrain, HeightMap) else ():
                self._notices.tell(note)
        self._ring.enter(ground)
        self._ground: OpenGround = ground

    def named(self, name: str, seed: int) -> Destination:
        """A landscape or the course, with the edits made on it in this run."""
        return self._ring.named(name, seed)

    def next_landscape(self) -> Destination:
        return self._ring.after(self._ground)

    @property
    def name_to_suggest(self) -> str | None:
        """None once it has a file."""
        saver, courses = self._ground.saver, self.terrain.courses
        return None if saver.path else (courses and file_stem(courses[-1].name)) or saver.stem

    def save(self, place: SavedVehicle, name: str = "") -> None:
        try:
            self._notices.tell(f"Saved {self._ground.saver.save(place, name)}")
        except InputError as error:
            self._notices.warn(error)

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
