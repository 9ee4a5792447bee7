"""Finding the maps among the files, folders and archives that the user gave."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sim.errors import InputError
from sim.terrain.formats.downloads.archives import MAX_FILES, Unpacker, is_archive
from sim.terrain.formats.grid import Header, TooLargeError, naming, picked, reading
from sim.terrain.formats.options import Options
from sim.terrain.formats.readers import identify as kinds
from sim.terrain.formats.readers.identify import ForeignFileError, NotAMapError, Reader
from sim.terrain.formats.sidecars import beside, link_or_copy, sidecars
from sim.terrain.formats.text import tables

_DEEPEST = 4  # archives within archives
_NEVER_MAPS = re.compile(
    r"\.(aux|clr|cpg|db|dbf|dir|docx?|gri|hdr|hilldrive|html?|ini|json|log|lyr|md|mgrd|msk|nit|num|ovr|pdf|prj"
    r"|qml|rdc|ref|rrd|rsc|sb[nx]|sgrd|shx|stx|swb|tab|xml|xsd|(tf|tiff?|pg|png|jg|jpg|bp|bl)w|wld)",
    re.IGNORECASE,
)


class FoundFile(NamedTuple):
    name: str
    """As the user knows it: an archive's member goes by the archive's name and its own."""
    path: Path
    origin: Path
    """The user's own file: this one, or the outermost archive around it."""


class MapFile(NamedTuple):
    name: str
    path: Path
    origin: Path
    reader: Reader
    header: Header

    @property
    def user_files(self) -> list[Path]:
        return [
            self.origin,
            *sidecars(self.path if self.path == self.origin else self.origin.with_suffix("")),
        ]


def list_files(
    paths: list[Path], scratch: Path, unpacker: Unpacker, with_sidecars: bool = True
) -> list[FoundFile]:
    """Every file at the paths, with folders walked and archives unpacked into `scratch`."""
    found: list[FoundFile] = []
    archives = 0

    def add(name: str, path: Path, origin: Path, depth: int) -> None:
        nonlocal archives
        if len(found) > MAX_FILES:
            raise TooLargeError(f"there are over {MAX_FILES:,} files: open a smaller folder")
        if not is_archive(path):
            found.append(FoundFile(name, path, origin))
        elif depth < _DEEPEST:
            archives += 1
            folder = scratch / str(archives) / path.name
            with naming(name):
                unpacker.unpack(path, name, folder)
            members = list(_walk(folder))
            if with_sidecars and [each.name for each in members] == [path.stem]:
                for sidecar in sidecars(path.with_suffix("")):  # as if it were unpacked where it lies
                    link_or_copy(sidecar, folder / sidecar.name)
            for inside in members:
                add(f"{name}/{inside.relative_to(folder).as_posix()}", inside, origin, depth + 1)

    for path in paths:
        if not path.is_dir():
            with reading(path):
                pass
        for file in _walk(path) if path.is_dir() else [path]:
            add(str(file), file, file, 0)
    return list({each.path.resolve(): each for each in found}.values())


def find_maps(files: list[FoundFile], asked: list[Path], options: Options, notes: list[str]) -> list[MapFile]:
    """The files that hold ground, with their headers. A file that was asked for by name must hold some."""
    if len(files) == 1 and files[0].path in asked:
        with naming(files[0].name):
            path = _map_of_sidecar(files[0].path)
            return [MapFile(files[0].name, path, path, kinds.identify(path), Header(0, 0))]

    files = [each for each in files if not _is_part_of_another(each.path)]
    if options.pick and (chosen := picked([each.name for each in files], options.pick)):
        files = [each for each in files if each.name in chosen]
    elif options.pick and len(files) > 1:
        raise InputError(f"--pick {options.pick} matches none of {listed(files)}")
    maps, foreign = [], []
    for each in files:
        try:
            with naming(each.name):
                reader = _reader_among_others(each, asked)
                maps.append(MapFile(*each, reader, reader.header(each.path, options)))
        except NotAMapError as error:
            if each.path in asked:
                raise
            foreign += [error] if isinstance(error, ForeignFileError) else []
    if not maps:
        raise foreign[0] if foreign else InputError(f"it holds no height map{_only(files)}")
    return _without_previews(maps, asked, notes)


def listed(files: list[FoundFile] | list[MapFile], between: str = ", ") -> str:
    """The first few names, without the folder that they share."""
    paths = [each.name.replace("\\", "/").split("/") for each in files]
    alike = [len(set(folders)) == 1 for folders in zip(*(parts[:-1] for parts in paths), strict=False)]
    shared = [*alike, False].index(False)
    more = f" and {len(files) - 12:,} more" if len(files) > 12 else ""
    return between.join("/".join(parts[shared:]) for parts in paths[:12]) + more


def _only(files: list[FoundFile]) -> str:
    return f", only {listed(files)}" if files else ": the folder or archive has no file that could be one"


def _walk(folder: Path) -> Iterator[Path]:
    """In order, without hidden files, those that macOS adds to a ZIP, or ArcInfo's tables."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__MACOSX")
        files = (
            Path(parent, name) for name in sorted(names) if name[0] != "." and not name.startswith("arc00")
        )
        yield from (file for file in files if file.is_file())


def _is_part_of_another(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".adf":
        return path.name.lower() != "hdr.adf"
    return bool(_NEVER_MAPS.fullmatch(suffix)) or (not suffix and beside(path, ".ers") is not None)


def _map_of_sidecar(path: Path) -> Path:
    """Given a header or another sidecar, the one map beside it; given anything else, the same."""
    if not _NEVER_MAPS.fullmatch(path.suffix):
        return path
    stem = path.name.partition(".")[0]
    near = (each for each in path.parent.iterdir() if each.name.startswith(stem) and each.is_file())
    maps = [each for each in near if not _is_part_of_another(each) and path in sidecars(each)]
    return maps[0] if len(maps) == 1 else path


def _reader_among_others(file: FoundFile, asked: list[Path]) -> Reader:
    """Text with no table in it is a readme or a licence, unless its extension is only used for maps."""
    if not file.path.stat().st_size:
        is_map = kinds.BY_SUFFIX.get(file.path.suffix.lower()) and file.path.suffix.lower() not in (
            ".txt",
            ".csv",
        )
        raise (InputError if is_map else NotAMapError)("the file is empty")
    reader = kinds.identify(file.path)
    may_be_prose = file.path.suffix.lower() not in (".asc", ".xyz") and file.path not in asked
    if reader is kinds.TABLE and may_be_prose and not tables.has_numbers(file.path):
        raise NotAMapError("it holds no rows of numbers")
    return reader


def _without_previews(maps: list[MapFile], asked: list[Path], notes: list[str]) -> list[MapFile]:
    """Beside a real elevation model, pictures are previews, and tables are lists of tiles."""
    for lesser in (kinds.PICTURE,), (kinds.PICTURE, kinds.TABLE):
        extras = [each for each in maps if each.reader in lesser and each.path not in asked]
        extras = [each for each in extras if each.path.suffix.lower() != ".xyz"]
        rest = [each for each in maps if each not in extras]
        if extras and any(each.header.place or each.reader is kinds.TABLE for each in rest):
            notes.append(f"Guessed that these are not part of the map: {listed(extras)} (--pick overrides).")
            maps = rest
    return maps
