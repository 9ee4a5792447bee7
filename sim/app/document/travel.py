"""Taking the drive to other ground: a landscape, a seed, a file, a place, or the edits of an earlier run."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sim.app.document.destinations import Destination, apply_scenery, open_file, open_place, title_of
from sim.app.document.document import Document
from sim.app.drive.drive import Drive
from sim.app.profile import Profile
from sim.app.recovery import KEPT_FOR
from sim.errors import InputError
from sim.files import as_path
from sim.jobs import Job
from sim.progress import Progress, part_of
from sim.runs.run import Run
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.perlin import PerlinTerrain

if TYPE_CHECKING:
    from sim.places.search import Match
    from sim.terrain.formats.vectors.importing import Imported

_T = TypeVar("_T")
_WORTH_MOVING = 300.0  # m, for a better street


class Travel:
    def __init__(self, document: Document, drive: Drive, profile: Profile) -> None:
        self._document, self._drive, self._profile, self._notices = document, drive, profile, profile.notices
        self.loading: Job[Any] | None = None

    @property
    def seed(self) -> int:
        return self._document.seed

    def go(self, destination: Destination) -> bool:
        """False if it stays, since going would lose edits. A run is watched, and the ground waits."""
        drive, terrain = self._drive, destination.terrain
        if destination.run:
            drive.watch(destination.run)
            return True
        drive.sculptor.end_stroke()
        if not self._document.rescue(drive.place):
            return False
        self._document.open(destination)
        drive.move_to(terrain, destination.vehicle, destination.start)
        if isinstance(terrain, PerlinTerrain):
            self._notices.flash(f"{terrain.name.title()}, seed {terrain.seed}")
        else:
            self._notices.flash("Proving ground" if terrain.kind == "course" else terrain.name)
        return True

    def go_to_named(self, name: str, seed: int) -> None:
        self.go(self._document.named(name, seed))

    def next_landscape(self) -> None:
        self.go(self._document.next_landscape())

    def next_seed(self) -> None:
        """Each seed leads to the same next one, so that a script gives the same drive every time."""
        if isinstance(terrain := self._document.terrain, PerlinTerrain):
            seed = (terrain.seed * 21 + 7_919) % 100_000  # it goes through them all before one repeats
            self.go_to_named(terrain.landscape, seed)
        else:
            self._notices.flash("A map has no seed; the next landscape is endless")

    def choose_scenery(self, scenery: str) -> None:
        self._drive.drive_freely()
        self._profile.settings.change(scenery=scenery)
        apply_scenery(self._document.terrain, scenery, own=True)
        self._drive.playback.follow_ground()

    def load(self, *names: str, **options: Any) -> None:
        """The drive goes on meanwhile. A file that fails only shows its message."""
        self._start(
            title_of(names), lambda progress: open_file(*names, progress=progress, **options), self.go
        )

    def load_run(self, name: str, then: Callable[[Run], object]) -> None:
        from sim.runs.reading import read_run

        self._start(title_of([name]), lambda _: read_run(as_path(name)), then)

    def load_place(self, match: "Match", size: float) -> None:
        """The drive waits, which leaves the work most of the time."""
        self._drive.panels.wait_for(match.title, partial(open_place, match, size, ()), self.go)

    def open_dropped(self, *names: str) -> None:
        """Roads and buildings go on the map that is dropped with them, or else on the one that is open."""
        from sim.terrain.formats.vectors.files import is_vector_file

        vectors = [name for name in names if is_vector_file(Path(name))]
        if maps := [name for name in names if name not in vectors]:
            self.load(*maps, **({"features": vectors} if vectors else {}))
            return
        from sim.terrain.formats.vectors.importing import features_of, read_features

        terrain, copy = self._document.terrain, working_copy(self._document.terrain)

        def work(progress: Progress) -> "Imported":
            shapes = read_features(list(map(Path, vectors)), copy, part_of(progress, 0.0, 0.4))
            return features_of(shapes, copy, part_of(progress, 0.4, 1.0))

        self._start(title_of(vectors), work, partial(self._add, terrain))

    def cancel(self) -> None:
        if self.loading:
            self.loading.cancel()
            self._notices.flash(f"Cancelled {self.loading.name}")
            self.loading = None

    def offer_recovered(self, key: str) -> None:
        for newest in self._profile.recovery_files()[:1]:
            if time.time() - newest.time < KEPT_FOR:
                self._notices.offer(f"Press {key} to open your unsaved edits: {newest.ground}, {newest.when}")

    def open_recovered(self) -> None:
        """The newest recovery file that is not open yet."""
        self._notices.withdraw_offers()
        if files := self._profile.recovery_files():
            self.load(str(files[0].path))
        else:
            self._notices.flash("No unsaved edits to open")

    def _start(self, name: str, work: Callable[[Progress], _T], then: Callable[[_T], object]) -> None:
        def end(tell: Callable[[Any], object], outcome: object) -> None:
            self.loading = None
            tell(outcome)

        if self.loading:
            self._notices.warn(f"{self.loading.name} is still loading; open {name} again when it is done")
        else:
            self.loading = self._profile.jobs.start(name, work, "Reading")
            self._profile.jobs.when_done(self.loading, partial(end, then), partial(end, self._notices.warn))

    def _add(self, terrain: Terrain, imported: "Imported") -> None:
        """The vehicle moves to the nearest good street, since a house may now stand on it."""
        from sim.terrain.formats.vectors.start import start_on_road

        drive = self._drive
        if terrain is not self._document.terrain:
            self._notices.warn(f"those features were for {terrain.name}, which is no longer open")
            return
        drive.drive_freely()
        drive.sculptor.end_stroke()
        try:
            imported.add_to(terrain)
        except InputError as error:
            self._notices.warn(error)
            return
        for note in imported.notes:
            self._notices.tell(note)
        here = drive.place
        has_roads = any(each.kind == "road" for each in imported.features)
        start = start_on_road(terrain, complex(here.x, here.y), _WORTH_MOVING) if has_roads else None
        if start:
            drive.put(start)
        drive.playback.follow_ground()
