"""Where the program's and the user's files are, and writing files without ever losing one."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sim.errors import InputError

PathLike = str | os.PathLike[str]
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the assets inside the package; a clone has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
_DRAFT = re.compile(r"\..+\.[0-9a-f]{8}\.part", re.DOTALL)
_YOUNG_DRAFT = 60.0  # s in which a draft is left alone even if nobody has locked it
_LOCK_PATIENCE = 5.0  # s


def as_path(path: PathLike) -> Path:
    """A caller's file name as a Path, with ~ expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"{path!r:.60} is not a file name")
    try:
        return Path(path).expanduser()
    except RuntimeError:  # "~draft.png" is a file, not somebody's home
        return Path(path)


@contextmanager
def atomic_write(path: PathLike, tidy: bool = True) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` only once it is whole and on the disk. `tidy` clears old drafts."""
    path = as_path(path)
    try:
        target = Path(os.path.realpath(path))  # write through a link, not over it
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
        if target.exists() and not target.stat().st_mode & 0o222:  # a rename would ignore this
            raise InputError(f"cannot write {path}: it is read-only")
        if tidy:
            clear_drafts(target.parent)
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as file:
                if sys.platform != "win32":  # there, an open file cannot be deleted anyway
                    _lock(file)
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # there may be no earlier file, or no permissions on this disk
                draft.chmod(target.stat().st_mode)
            _replace(draft, target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def clear_drafts(folder: Path) -> None:
    """Delete what `atomic_write` left there in programs that were killed."""
    with suppress(OSError):
        for draft in [each for each in folder.glob(".*.part") if _DRAFT.fullmatch(each.name)]:
            with suppress(OSError):
                if draft.is_file() and time.time() - draft.stat().st_mtime > _YOUNG_DRAFT:
                    with draft.open("rb") as file:
                        abandoned = _lock(file)
                    if abandoned:
                        draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while any program reads the target, as a virus scanner does for a moment."""
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(0.025)
    draft.replace(target)


def unused_path(folder: PathLike, stem: str, suffix: str, *, numbered: bool = False) -> Path:
    """Reserve stem + suffix, or else stem-2 + suffix and so on, by making it as an empty file.

    `numbered` names run stem-001, stem-002 and so on, so that they sort in the order they were made.
    """
    folder = as_path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        number = 1
        while True:
            tag = f"-{number:03}" if numbered else f"-{number}" if number > 1 else ""
            path = folder / f"{stem}{tag}{suffix}"
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                return path
            number += 1
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror or error}") from None


def file_stem(name: str) -> str:
    """Somebody's words, made safe as the name of a file. It may be empty."""
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:40]


def set_aside(path: Path) -> Path | None:
    """Give a damaged file a name that says so. None if it cannot be renamed."""
    try:
        return path.replace(unused_path(path.parent, f"{path.stem}-damaged", path.suffix))
    except (OSError, InputError):
        return None


def write_new(
    stem: str,
    suffix: str,
    write: Callable[[Path], object],
    folders: Iterable[Path] = (),
    *,
    numbered: bool = False,
) -> Path:
    """Write under a name that is not taken, in the first folder that will have it.

    By default that is the current folder, or else the user's data folder.
    """
    errors = []
    for folder in folders or (Path(), user_data_folder()):
        path = None
        try:
            path = unused_path(folder, stem, suffix, numbered=numbered)
            write(path)
            return path.absolute()
        except InputError as error:
            errors.append(error)
            if path:
                path.unlink(missing_ok=True)
    raise errors[0]


class FileLock:
    """A claim that other programs can see. The system ends it when this program ends, by any means."""

    def __init__(self, path: Path, file: BinaryIO | None) -> None:
        self.path, self._file = path, file

    @classmethod
    def acquire(cls, path: Path) -> "FileLock | None":
        """None if it is held already. On a disk that cannot lock files, everyone gets it."""
        try:
            file = path.open("ab")
        except OSError:
            return cls(path, None)
        if _lock(file):
            return cls(path, file)
        file.close()
        return None

    def release(self) -> None:
        if self._file:
            self._file.close()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other programs from changing this file meanwhile, by a lock on a hidden one beside it."""
    deadline = time.monotonic() + _LOCK_PATIENCE
    while not (lock := FileLock.acquire(path.with_name(f".{path.name}.lock"))):
        if time.monotonic() > deadline:
            raise InputError(f"cannot write {path}: another Hilldrive has locked it, and does not let go")
        time.sleep(0.002)
    try:
        yield
    finally:
        lock.release()


def _lock(file: BinaryIO) -> bool:
    """False if it is held already."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError | PermissionError)
    return True


def user_data_folder() -> Path:
    """Where this user's Hilldrive files belong. The folder may not exist yet."""
    return _user_folder("XDG_DATA_HOME", "Library/Application Support", ".local/share")


def user_cache_folder() -> Path:
    """Likewise, for what can be fetched again. Windows keeps it among the program's data."""
    folder = _user_folder("XDG_CACHE_HOME", "Library/Caches", ".cache")
    return folder / "cache" if folder == user_data_folder() else folder


def _user_folder(variable: str, on_macos: str, elsewhere: str) -> Path:
    chosen = Path(os.environ.get(variable, ""))
    if chosen.is_absolute():
        return chosen / "hilldrive"
    usual = {
        "win32": os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local",
        "darwin": Path.home() / on_macos,
    }
    return Path(usual.get(sys.platform, Path.home() / elsewhere)) / "hilldrive"
