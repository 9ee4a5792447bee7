"""From the paths that the user gave to one grid. Limits are checked before archives are unpacked in full."""

import tempfile
from pathlib import Path

from sim.errors import InputError
from sim.terrain.formats.downloads.archives import Unpacker
from sim.terrain.formats.downloads.finding import FoundFile, MapFile, find_maps, list_files
from sim.terrain.formats.downloads.tiles import check_headers, read_map
from sim.terrain.formats.grid import Grid, TooLargeError, picked
from sim.terrain.formats.options import Options

_NEVER_READ = (".las", ".laz", ".pdf", ".ovr", ".rrd", ".shp", ".dbf")  # so they need no unpacking


def read_download(paths: list[Path], options: Options) -> tuple[Grid, list[Path]]:
    """The grid, and the user's files that it was read from."""
    notes: list[str] = []
    with_sidecars = not options.as_release_1_1
    with tempfile.TemporaryDirectory(prefix="hilldrive-", ignore_cleanup_errors=True) as scratch:
        headers_only = Unpacker(wanted=lambda name: False)
        files = list_files(paths, Path(scratch, "headers"), headers_only, with_sidecars)
        if headers_only.cut:
            _check_size(files, options)
            whole = Unpacker(wanted=lambda name: not name.lower().endswith(_NEVER_READ))
            files = list_files(paths, Path(scratch, "whole"), whole, with_sidecars)
        maps = find_maps(files, paths, options, notes)
        grid = read_map(maps, options)
    grid.notes[:0] = notes
    return grid, list(dict.fromkeys(file.absolute() for each in maps for file in each.user_files))


def _check_size(files: list[FoundFile], options: Options) -> None:
    """Only size is judged here. Any other fault may come from reading no more than a file's start."""
    maps: list[MapFile] = []
    chosen = picked([file.name for file in files], options.pick) if options.pick else []
    for file in files:
        try:
            if not chosen or file.name in chosen:
                maps += find_maps([file], [], options, [])
        except TooLargeError:
            raise
        except InputError:
            continue
    try:
        check_headers([each for each in maps if each.header.place] or maps)
    except TooLargeError:
        raise
    except InputError:
        return
