"""Saving a terrain's edits, and making sure that unsaved ones are never lost."""

import re
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sim.errors import InputError
from sim.files import unused_path, user_data_folder
from sim.terrain.formats.saves import SUFFIX, Place, save_terrain
from sim.terrain.ground import Terrain


class EditSaver:
    def __init__(self, terrain: Terrain, path: Path | None) -> None:
        """`path` is the save that the terrain came from, if any."""
        self._terrain, self._path = terrain, path
        self._kept = dict(terrain.edits.tiles)

    @property
    def unsaved(self) -> bool:
        """An edit replaces a tile and undo puts the very same one back, so identity tells."""
        tiles = self._terrain.edits.tiles
        return tiles.keys() != self._kept.keys() or any(tiles[key] is not self._kept[key] for key in tiles)

    def save(self, place: Place) -> Path:
        """To the file that it came from or, if there is none or that fails, to a new one."""
        if self._path:
            with suppress(InputError):
                self._write(self._path, place)
                return self._path
        self._path = write_new(self._stem, SUFFIX, lambda path: self._write(path, place))
        return self._path

    def rescue(self, place: Place) -> Path | None:
        """Put unsaved edits in a new recovery file. None if there are none."""
        if not self.unsaved:
            return None
        stem = f"recovered-{self._stem}-{time.strftime('%Y%m%d-%H%M%S')}"
        folders = [user_data_folder(), Path()]
        with suppress(OSError):  # it tries writing there, and the disk may be full
            folders.append(Path(tempfile.gettempdir()))
        return write_new(stem, SUFFIX, lambda path: self._write(path, place), folders)

    @property
    def _stem(self) -> str:
        """The terrain's name, which may come from a file, made safe as a file name."""
        name = re.sub(r"\.\w{1,4}$", "", self._terrain.name)
        return re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "ground"

    def _write(self, path: Path, place: Place) -> None:
        save_terrain(self._terrain, path, place)
        self._kept = dict(self._terrain.edits.tiles)


def write_new(stem: str, suffix: str, write: Callable[[Path], None], folders: Iterable[Path] = ()) -> Path:
    """Write under a name that is not taken, in the first folder that will have it.

    By default that is the current folder, or else the user's data folder.
    """
    errors = []
    for folder in folders or (Path(), user_data_folder()):
        path = None
        try:
            path = unused_path(folder, stem, suffix)
            write(path)
            return path.absolute()
        except InputError as error:
            errors.append(error)
            if path:
                path.unlink(missing_ok=True)
    raise errors[0]
