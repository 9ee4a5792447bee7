"""The small files beside a map that belong to it: its header, place, coordinate system, scale and mask."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from sim.errors import InputError
from sim.terrain.georeference import Affine

# Headers, and for the formats that can be opened by their header, the samples.
_HEADERS = (".hdr", ".sgrd", ".sdat", ".rdc", ".ref", ".grd", ".gri", ".ers", ".rsc")
_OTHERS = (".prj", ".tab", ".aux", ".aux.xml", ".xml", ".msk")
_AFFECTS_HEIGHTS = re.compile(rb"<(Scale|Offset|SRS|GeoTransform|NoDataValue|UnitType)\b")


def sidecars(path: Path) -> list[Path]:
    """Those that exist. Their extensions may replace the map's own, or follow it."""
    if path.suffix.lower() == ".adf":  # ArcInfo's binary grid is a folder of parts
        found = [each for each in sorted(path.parent.iterdir()) if each.suffix.lower() == ".adf"]
    else:
        found = _existing(path, (*_HEADERS, *_OTHERS, *_world_suffixes(path)))
    if path.suffix.lower() == ".ers":  # ER Mapper's samples have no extension
        found.append(path.with_suffix(""))
    return [each for each in found if each != path and each.is_file()]


def beside(path: Path, *suffixes: str) -> Path | None:
    """The map's first sidecar with one of these extensions, if it has any."""
    return next(iter(_existing(path, suffixes)), None)


def needs_gdal(path: Path) -> bool:
    """Whether the map has a sidecar of GDAL's own that changes how it reads."""
    notes = beside(path, ".aux.xml")
    return bool(beside(path, ".msk") or (notes and _AFFECTS_HEIGHTS.search(notes.read_bytes())))


def world_file(path: Path) -> Affine | None:
    """From a pixel's column and row to the map coordinates of its centre."""
    if not (world := beside(path, *_world_suffixes(path))):
        return None
    try:
        a, d, b, e, c, f = map(float, world.read_text(encoding="utf-8-sig").replace(",", ".").split())
    except ValueError:
        raise InputError(f"{world.name} should hold six numbers: mend or remove it") from None
    return Affine(a, b, c, d, e, f)


def link_or_copy(file: Path, link: Path) -> Path:
    """Make the file appear under another name, which is returned."""
    for make in link.symlink_to, link.hardlink_to:  # Windows may allow neither
        with suppress(OSError):
            make(file.resolve())
        if link.exists():  # Wine reports a symbolic link that it has not made
            return link
    return Path(shutil.copyfile(file, link))


def _world_suffixes(path: Path) -> tuple[str, ...]:
    suffix = path.suffix.lower()
    return (f".{suffix[1]}{suffix[-1]}w", f"{suffix}w", ".wld") if suffix else (".wld",)


def _existing(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = []
    for suffix in suffixes:
        # GDAL names its own two after the whole name: map.tif.msk does not belong to map.asc.
        for stem in [path.name] if suffix in (".aux.xml", ".msk") else dict.fromkeys([path.stem, path.name]):
            cases = (path.with_name(stem + cased) for cased in (suffix, suffix.upper()))
            found += [
                each for each in cases if len(each.name.encode(errors="replace")) < 256 and each.is_file()
            ][:1]
    return found
