"""Writing files without ever losing one."""

import itertools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sim.errors import InputError

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    """A caller's file name as a Path, with ~ expanded."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"{path!r:.60} is not a file name")
    try:
        return Path(path).expanduser()
    except RuntimeError:  # "~draft.png" is a file, not somebody's home
        return Path(path)


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` only once it is whole and on the disk."""
    path = as_path(path)
    try:
        target = Path(os.path.realpath(path))  # write through a link, not over it
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device, not a file")
        if target.exists() and not target.stat().st_mode & 0o222:  # a rename would ignore this
            raise InputError(f"cannot write {path}: it is read-only")
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # there may be no earlier file, or no permissions on this disk
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def unused_path(folder: PathLike, stem: str, suffix: str) -> Path:
    """Reserve stem + suffix, or else stem-2 + suffix and so on, by making it as an empty file."""
    folder = as_path(folder)
    numbers = itertools.count(2)
    path = folder / f"{stem}{suffix}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while True:
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                return path
            path = folder / f"{stem}-{next(numbers)}{suffix}"
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror or error}") from None


def user_data_folder() -> Path:
    """Where this user's Hilldrive files belong. The folder may not exist yet."""
    chosen = Path(os.environ.get("XDG_DATA_HOME", ""))
    if chosen.is_absolute():
        return chosen / "hilldrive"
    usual = {
        "win32": os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local",
        "darwin": Path.home() / "Library" / "Application Support",
    }
    return Path(usual.get(sys.platform, Path.home() / ".local" / "share")) / "hilldrive"
