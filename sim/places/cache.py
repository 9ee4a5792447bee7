"""What has been downloaded, in the system's cache folder. All of it may be deleted at any time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from sim.errors import InputError
from sim.files import atomic_write, clear_drafts, user_cache_folder

_T = TypeVar("_T")
MOST_BYTES = 2 << 30
TILES, PLACES, SEARCHES = _KINDS = "tiles", "places", "searches"  # in the order in which they make room


def path_of(kind: str, *key: object) -> Path:
    return user_cache_folder() / kind / hashlib.sha256(ascii(key).encode()).hexdigest()[:32]


def read(path: Path, parse: Callable[[BinaryIO], _T]) -> _T | None:
    """None if it is not there, or is damaged."""
    with suppress(OSError, InputError), path.open("rb") as file:
        found = parse(file)
        with suppress(OSError):
            os.utime(path)
        return found
    return None


def write(path: Path, fill: Callable[[BinaryIO], object]) -> bool:
    """Whole or not at all. False if the disk would not have it."""
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path, tidy=False) as file:
            fill(file)
        return True
    return False


def fetched(path: Path, fetch: Callable[[], bytes], parse: Callable[[bytes], _T]) -> _T:
    """`parse` raises `InputError` for what is of no use, which is then not kept."""
    if kept := read(path, lambda file: [parse(file.read())]):
        return kept[0]
    found = parse(body := fetch())
    write(path, lambda file: file.write(body))
    return found


def trim() -> None:
    """Keep within the limit. Tiles go before places, and those longest unused go first."""
    files = []
    for rank, kind in enumerate(_KINDS):
        clear_drafts(folder := user_cache_folder() / kind)
        for path in folder.glob("[0-9a-f]" * 32):
            with suppress(OSError):
                facts = path.stat()
                files.append((rank, facts.st_mtime, max(facts.st_size, 4096), path))
    excess = sum(size for _, _, size, _ in files) - MOST_BYTES
    for _, _, size, path in sorted(files):
        if excess <= 0:
            break
        with suppress(OSError):
            path.unlink()
            excess -= size
