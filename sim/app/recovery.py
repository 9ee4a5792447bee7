"""Recovery files, which hold unsaved edits in case the program never gets to end properly.

One is up to three files, side by side in the data folder:

    recovered-NAME-TIME.hilldrive    the edits, rewritten as they change
    samples-NAME-TIME.hilldrive      a large map's samples, written once
    .recovered-NAME-TIME.lock        locked for as long as a running program has the edits open
"""

import re
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sim.errors import InputError
from sim.files import FileLock, user_data_folder, write_new
from sim.terrain.formats.saves.contents import SUFFIX
from sim.terrain.formats.saves.writing import Snapshot, write_save

KEPT_FOR = 30 * 86_400  # s since a recovery file was last written or opened
_LONGEST_WRITE = 3600  # s; no write takes this long, so its program has died
_FEW_SAMPLES = 4 << 20  # bytes of samples that are quick enough to write with the edits every time
_NAME = re.compile(rf"recovered-(.+)-\d{{8}}-\d{{6}}(?:-\d+)?\{SUFFIX}")


@dataclass(frozen=True)
class Recoverable:
    """Unsaved edits from an earlier run. `path` opens like any save."""

    path: Path
    ground: str  # the terrain's name
    time: float  # of the last change, as from time.time()

    @property
    def when(self) -> str:
        return time.strftime("%d %b %H:%M", time.localtime(self.time))


def recovery_files() -> list[Recoverable]:
    """Newest first, without those that a running program is keeping up to date."""
    found = []
    for path in _in_data_folder(f"recovered-*{SUFFIX}"):
        with suppress(OSError):  # another program may just have removed it
            if (name := _NAME.fullmatch(path.name)) and path.stat().st_size and not _in_use(path):
                found.append(Recoverable(path, name[1], path.stat().st_mtime))
    return sorted(found, key=lambda each: each.time, reverse=True)


def clear_old_files() -> None:
    """A recovery file with no lock file is from release 1.0, which promised never to delete them."""
    for lock in _in_data_folder(".recovered-*.lock"):
        path = lock.with_name(lock.stem[1:] + SUFFIX)
        with suppress(OSError):
            whole = path.exists() and path.stat().st_size > 0
            if _age(path) > KEPT_FOR if whole else _age(lock) > _LONGEST_WRITE:
                RecoveryFile.take_over(path).remove()


def is_recovery_file(path: Path) -> bool:
    """Only in the data folder. A copy that the user has put elsewhere is an ordinary save."""
    with suppress(OSError):
        return bool(_NAME.fullmatch(path.name)) and path.parent.samefile(user_data_folder())
    return False


class RecoveryFile:
    """One terrain's. It is not on the disk until it is written. Use it from one thread at a time."""

    def __init__(self) -> None:
        self.path: Path | None = None
        self._lock: FileLock | None = None

    @classmethod
    def take_over(cls, path: Path) -> "RecoveryFile":
        """Go on with an earlier run's file or, if another program has it open, with a new one."""
        file = cls()
        if lock := FileLock.acquire(_lock_of(path)):
            file.path, file._lock = path, lock
            with suppress(OSError):
                path.touch()
        return file

    def write(self, snapshot: Snapshot, stem: str) -> Path:
        """In its own place or, if it has none or that fails, in the first folder that will have it."""
        if self.path:
            with suppress(InputError):
                return self._write_to(self.path, snapshot)
        folders = [user_data_folder(), Path()]
        with suppress(OSError):  # it tries writing there, and the disk may be full
            folders.append(Path(tempfile.gettempdir()))
        name = f"recovered-{stem}-{time.strftime('%Y%m%d-%H%M%S')}"
        return write_new(name, SUFFIX, lambda path: self._move_to(path.absolute(), snapshot), folders)

    def remove(self) -> None:
        if self.path:
            _delete(self.path, _samples_of(self.path))
        if self._lock:
            self._lock.release()
            _delete(self._lock.path)
        self.path = self._lock = None

    def leave(self) -> None:
        """Let other programs, and this one's own list, offer the file."""
        if self._lock:
            self._lock.release()
        self.path = self._lock = None

    def _move_to(self, path: Path, snapshot: Snapshot) -> None:
        new = RecoveryFile()
        new.path, new._lock = path, FileLock.acquire(_lock_of(path)) if is_recovery_file(path) else None
        try:
            self._write_to(path, snapshot)
        except InputError:
            new.remove()
            raise
        self.remove()
        self.path, self._lock = new.path, new._lock

    @staticmethod
    def _write_to(path: Path, snapshot: Snapshot) -> Path:
        samples = _samples_of(path) if snapshot.sample_bytes > _FEW_SAMPLES else None
        if samples and not samples.exists():
            write_save(replace(snapshot, tiles={}), samples)
        write_save(snapshot, path, samples_in=samples.name if samples else None)
        return path


def _samples_of(path: Path) -> Path:
    return path.with_name("samples-" + path.name.removeprefix("recovered-"))


def _lock_of(path: Path) -> Path:
    return path.with_name(f".{path.stem}.lock")


def _in_use(path: Path) -> bool:
    if not _lock_of(path).exists():
        return False
    if lock := FileLock.acquire(_lock_of(path)):
        lock.release()
    return lock is None


def _in_data_folder(pattern: str) -> list[Path]:
    try:
        return list(user_data_folder().glob(pattern))
    except OSError:
        return []


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _delete(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
