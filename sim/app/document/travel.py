"""Taking the drive to other ground: a landscape, a new seed, a file, or the edits of an earlier run."""

import time
from typing import Any

from sim.app.document.destinations import Destination, apply_scenery, start_opening
from sim.app.document.document import Document
from sim.app.drive.drive import Drive
from sim.app.modes.replay import Replay
from sim.app.profile import Profile
from sim.app.recovery import KEPT_FOR
from sim.errors import InputError
from sim.jobs import Job
from sim.terrain.perlin import PerlinTerrain


class Travel:
    def __init__(self, document: Document, drive: Drive, profile: Profile) -> None:
        self._document, self._drive, self._profile, self._notices = document, drive, profile, profile.notices
        self.loading: Job[Destination] | None = None

    @property
    def seed(self) -> int:
        return self._document.seed

    def go(self, destination: Destination) -> bool:
        """False if it stays, since going would lose edits. A run is watched, and the ground waits."""
        drive, terrain = self._drive, destination.terrain
        if destination.run:
            drive.enter(Replay(destination.run))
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
        if self.loading:
            self._notices.warn(f"{self.loading.name} is still loading; drop {names[0]} again when it is done")
        else:
            self.loading = start_opening(self._profile.jobs, *names, **options)
            self._profile.jobs.when_done(self.loading, self._arrive, self._stay)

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

    def _arrive(self, destination: Destination) -> None:
        self.loading = None
        self.go(destination)

    def _stay(self, error: InputError) -> None:
        self.loading = None
        self._notices.warn(error)
