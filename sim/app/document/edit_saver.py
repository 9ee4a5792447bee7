"""Saving a terrain's edits, and making sure that unsaved ones are never lost."""

import math
import re
import time
from pathlib import Path

from sim.app.notices import Notices
from sim.app.recovery import RecoveryFile, is_recovery_file
from sim.errors import InputError
from sim.files import atomic_write, file_stem, user_data_folder, write_new
from sim.jobs import Job, Jobs
from sim.terrain.formats.saves.contents import SUFFIX, SavedVehicle
from sim.terrain.formats.saves.writing import Snapshot, take_snapshot, write_save
from sim.terrain.ground import Terrain

INTERVAL = 2.0  # s between writes of the recovery file, while the edits keep changing
_RETRY = 30.0  # s between tries once the user has been told that it cannot be written


class EditSaver:
    def __init__(self, terrain: Terrain, path: Path | None, notices: Notices, jobs: Jobs) -> None:
        """`path` is the save or recovery file that the terrain came from, if any."""
        self._terrain, self._notices, self._jobs = terrain, notices, jobs
        recovered = path is not None and is_recovery_file(path)
        self.path = None if recovered else path
        self._stamp = _stamp_of(self.path)
        self._saved = None if recovered else terrain.edits.contents()
        self._saved_courses = terrain.courses
        self._recovery = RecoveryFile.take_over(path) if path and recovered else RecoveryFile()
        self._kept_revision = self._told_revision = self._revision
        self._writer: Job[None] | None = None
        self._written_at = -math.inf
        self._failure: str | None = None  # of the last write in the background
        self._warned = False

    @property
    def unsaved(self) -> bool:
        return (
            self._saved is None
            or self._terrain.courses != self._saved_courses
            or bool(self._terrain.edits.differences(self._saved))
        )

    @property
    def due(self) -> bool:
        """Whether it is time for `keep_in_background`. Cheap enough to ask on every update."""
        return (
            self._revision != self._kept_revision
            and time.monotonic() - self._written_at > (_RETRY if self._warned else INTERVAL)
            and (not self._writer or self._writer.done)
        )

    def save(self, place: SavedVehicle, name: str = "") -> Path:
        """To the file that it came from or, if there is none or it must not be replaced, to a new one."""
        snapshot = take_snapshot(self._terrain, place)
        stem, folders, obstacle = (
            file_stem(name.removesuffix(SUFFIX)) or self.stem,
            [Path(), user_data_folder()],
            None,
        )
        if self.path:
            try:
                self._replace(self.path, snapshot)
            except InputError as error:
                stem, folders, obstacle = self.path.stem, [self.path.parent, *folders], error
        if obstacle or not self.path:
            self.path = write_new(stem, SUFFIX, lambda path: write_save(snapshot, path), folders)
        if obstacle:
            self._notices.warn(f"{obstacle}, so this save takes a new name")
        self._stamp, self._saved = _stamp_of(self.path), self._terrain.edits.contents()
        self._saved_courses = self._terrain.courses
        self._wait()
        self._keep(None, self._revision)
        return self.path

    def keep_in_background(self, place: SavedVehicle) -> None:
        """Bring the recovery file up to date. Only the snapshot is taken on this thread."""
        if self._failure and not self._warned:
            self._notices.warn(f"your edits have no recovery file: {self._failure}")
        self._warned = self._failure is not None
        self._written_at = time.monotonic()
        arguments = self._snapshot(place), self._revision
        self._writer = self._jobs.start("The recovery file", lambda _: self._try_to_keep(*arguments))

    def rescue(self, place: SavedVehicle) -> Path | None:
        """Bring the recovery file up to date now. Returns it, if it has edits not yet reported."""
        self._wait()
        revision = self._revision
        if revision == self._told_revision:
            return None
        self._keep(self._snapshot(place), revision)
        self._told_revision = revision
        return self._recovery.path

    def close(self) -> None:
        """Call `rescue` first. The recovery file, if there is one, is then free to be offered."""
        self._wait()
        self._recovery.leave()

    @property
    def stem(self) -> str:
        """The terrain's name, which may come from a file, made safe as a file name."""
        return file_stem(re.sub(r"\.\w{1,4}$", "", self._terrain.name)) or "ground"

    @property
    def _revision(self) -> object:
        """It changes with all that a save holds of the user's work."""
        return self._terrain.edits.revision, self._terrain.courses

    def _snapshot(self, place: SavedVehicle) -> Snapshot | None:
        return take_snapshot(self._terrain, place) if self.unsaved else None

    def _replace(self, path: Path, snapshot: Snapshot) -> None:
        with atomic_write(path) as file:
            write_save(snapshot, file)
            if _stamp_of(path) not in (self._stamp, None):  # asked last, since a large map takes seconds
                raise InputError(f"another program has changed {path.name} meanwhile")

    def _keep(self, snapshot: Snapshot | None, revision: object) -> None:
        if snapshot:
            self._recovery.write(snapshot, self.stem)
        else:
            self._recovery.remove()
        self._kept_revision = revision

    def _try_to_keep(self, snapshot: Snapshot | None, revision: object) -> None:
        try:
            self._keep(snapshot, revision)
            self._failure = None
        except InputError as error:
            self._failure = str(error)

    def _wait(self) -> None:
        if self._writer:
            self._writer.result()


def _stamp_of(path: Path | None) -> tuple[int, int, int] | None:
    """It changes whenever the file is rewritten or replaced. None if there is no file."""
    try:
        facts = path.stat() if path else None
    except OSError:
        return None
    return (facts.st_mtime_ns, facts.st_size, facts.st_ino) if facts else None
