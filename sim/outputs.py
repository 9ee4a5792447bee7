"""The check that an output passes before it is written: it replaces only a file of its own kind."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sim.errors import InputError
from sim.files import PathLike, as_path

_PNG = rb"\x89PNG.{20}"  # then come the bits a channel, and the colour type
_TEXT = rb"(?:\xef\xbb\xbf)?\s*"  # an editor may have added a byte-order mark

# How each kind of file begins. A kind is named by its extension, unless several kinds share that.
_BEGINNINGS = {
    "screenshot": _PNG + rb"\x08[\x02\x06]",
    "trace": _TEXT + rb"time,vehicle,",
    ".png": _PNG + rb".[\x00\x04]",  # a grey height map
    ".tif": rb"II[*+]\0|MM\0[*+]",
    ".tiff": rb"II[*+]\0|MM\0[*+]",
    ".npy": rb"\x93NUMPY",
    ".obj": _TEXT + rb"(?:#|(?:v|o|g|mtllib) )",
    ".glb": rb"glTF",
    ".gif": rb"GIF8",
    ".webp": rb"RIFF.{4}WEBP",
    ".mp4": rb".{4}ftyp",
    ".gpx": _TEXT + rb"<.*gpx",
    ".geojson": _TEXT + rb'\{.*"type"',
    "route.csv": _TEXT + rb"x,y,z,yaw,speed,",
    ".hillrun": rb"PK",
}


def check_output(flag: str, path: PathLike, inputs: Iterable[PathLike] = (), kind: str | None = None) -> None:
    """Raise InputError if `path` cannot be written, is one of `inputs`, or holds another kind of file.

    `flag` names the output in the message. `kind` is a key of `_BEGINNINGS`, by default the extension.
    """
    path = as_path(path)
    if any(same_file(path, each) for each in inputs):
        raise InputError(f"{flag} {path} would overwrite a file that this run uses; choose another name")
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder; give {flag} a file's name")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: the folder {path.parent} does not exist; make it first")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: permission denied; choose another place")
        if path.is_file() and not _holds(path, kind or path.suffix.lower()):
            raise InputError(
                f"{flag} {path} would overwrite a file of another kind; choose another name, or delete it"
            )
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def same_file(first: PathLike, second: PathLike) -> bool:
    """Through links and other spellings, and whether or not the file exists yet."""
    with suppress(OSError):
        return as_path(first).samefile(as_path(second))
    return len({os.path.normcase(os.path.realpath(as_path(each))) for each in (first, second)}) == 1


def _holds(path: Path, kind: str) -> bool:
    """An empty file is of any kind. A kind with no set beginning, such as RAW, is what no other is."""
    with path.open("rb") as file:
        start = file.read(512)
    if kind in _BEGINNINGS:
        return not start or re.match(_BEGINNINGS[kind], start, re.DOTALL) is not None
    return not re.match(rb"\x89PNG|PK\x03\x04|II\*\0|MM\0\*|\x93NUMPY", start)
