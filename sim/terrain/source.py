"""The record of the files that a terrain was read from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Source:
    """`load_terrain(source.paths, **source.keywords)` reads the same ground again. Paths are absolute."""

    paths: tuple[Path, ...] = ()
    """The files and folders that were asked for; none for ground that came from no file."""
    files: tuple[Path, ...] = ()
    """Every file that belongs to the map: tiles, archives and sidecars."""
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """Those that were given to `load_terrain`, fit for JSON."""
