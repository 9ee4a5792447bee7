"""The ground that is open, the file that keeps its edits, and whatever is being opened next."""

import os
import shlex

from sim.app.session.cycle import next_in
from sim.app.session.destinations import NAMED_TERRAINS, Destination, Loading, named_terrain
from sim.app.session.edit_saver import EditSaver
from sim.app.session.notices import Notices
from sim.errors import InputError
from sim.terrain.formats.saves import Place
from sim.terrain.heightmap import HeightMap
from sim.terrain.perlin import PerlinTerrain


class Document:
    def __init__(self, destination: Destination, seed: int, notices: Notices) -> None:
        self._notices = notices
        self.seed = seed  # of the last endless ground, and so of the next
        self.loading: Loading | None = None
        self._warned_of_loss = False
        self.open(destination)

    def open(self, destination: Destination) -> None:
        """Call `rescue` first."""
        terrain = self.terrain = destination.terrain
        self.seed = getattr(terrain, "seed", self.seed)
        self._saver = EditSaver(terrain, destination.save)
        for note in terrain.notes if isinstance(terrain, HeightMap) else ():
            self._notices.tell(note)

    def next_landscape(self) -> Destination:
        return Destination(named_terrain(next_in(NAMED_TERRAINS, self.terrain.name), self.seed))

    def next_seed(self) -> Destination | None:
        """Each seed leads to the same next one, so that a script gives the same drive every time."""
        if not isinstance(self.terrain, PerlinTerrain):
            self._notices.flash("A map has no seed; the next landscape is endless")
            return None
        seed = (self.seed * 21 + 7_919) % 100_000  # passes all 100,000 before it repeats
        return Destination(named_terrain(self.terrain.landscape, seed))

    def load_in_background(self, name: str) -> None:
        if self.loading:
            self._notices.warn(f"{self.loading.name} is still loading; drop {name} again when it is done")
        else:
            self.loading = Loading(name)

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

    def save(self, place: Place) -> None:
        try:
            self._notices.tell(f"Saved {self._saver.save(place)}")
        except InputError as error:
            self._notices.warn(str(error))

    def rescue(self, place: Place) -> bool:
        """Put unsaved edits in a recovery file. Returns whether they are now safe on the disk."""
        try:
            path = self._saver.rescue(place)
        except InputError as error:
            self._notices.warn(f"your edits are not saved: {error}")
            return False
        if path:
            self._notices.tell(f"Your unsaved edits were kept. Open them with --terrain {_quoted(str(path))}")
        return True

    def may_close(self, place: Place) -> bool:
        """False if quitting would lose edits and the user has not yet been warned."""
        if self._warned_of_loss or self.rescue(place):
            return True
        self._warned_of_loss = True
        self._notices.warn("Make room on the disk and press Ctrl+S, or quit again to lose them")
        return False


def _quoted(path: str) -> str:
    """A path as it can be pasted into this system's shell."""
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)
