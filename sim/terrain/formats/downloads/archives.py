"""Unpacking ZIP, tar and gzip files into a scratch folder, within limits."""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from sim.errors import InputError
from sim.terrain.formats.grid import TooLargeError, decoding

MAX_BYTES = 8 << 30  # unpacked; the largest map takes 2 GiB as float64, and more as text
MAX_FILES = 50_000
_HEAD = 1 << 19  # bytes that hold a map's header or first rows, and the whole of most sidecars
_SIGNATURE = re.compile(rb"(?s)PK\x03\x04|PK\x05\x06|\x1f\x8b\x08|BZh\d1AY|\xfd7zXZ\0|.{257}ustar[\0 ]")
_NOT_ARCHIVES = (".raw", ".r16", ".r32", ".bil", ".flt", ".hilldrive", ".xlsx", ".ods", ".docx", ".kmz")
_ZIP_METHODS = (0, 8, 12, 14)  # stored, deflate, bzip2 and LZMA
_OTHER_METHODS = {9: "by Deflate64", 93: "by Zstandard", 95: "by XZ", 98: "by PPMd"}


class _Member(NamedTuple):
    name: str
    size: int | None  # unpacked; None if the archive does not say
    open: Callable[[], Any]


def is_archive(path: Path) -> bool:
    if path.suffix.lower() in _NOT_ARCHIVES:
        return False
    with path.open("rb") as file:
        head = file.read(512)
    return bool(_SIGNATURE.match(head))


class Unpacker:
    """Unpacks archives, and counts what they hold against limits that they all share.

    A member that is not `wanted` is written only as far as its header, with zeros after that.
    """

    def __init__(self, wanted: Callable[[str], bool]) -> None:
        self.cut: set[str] = set()
        """The names of the members that were not written whole."""
        self._wanted = wanted
        self._bytes = self._files = 0

    def unpack(self, archive: Path, name: str, folder: Path) -> None:
        """`name` is how the user knows the archive. Its members go by that and their own names."""
        with decoding("an archive"):
            for member in _members(archive):
                # Nothing may land outside the folder, or bear a name that Windows refuses.
                parts = [re.sub(r'[<>:"|?*\0-\x1f]', "_", part) for part in re.split(r"[/\\]", member.name)]
                inside = "/".join(part for part in parts if part.strip(". "))
                self._count(files=1, size=member.size or 0)
                if inside:
                    (folder / inside).parent.mkdir(parents=True, exist_ok=True)
                    with member.open() as packed, (folder / inside).open("wb") as file:
                        self._copy(packed, file, member, f"{name}/{inside}")

    def _copy(self, packed: IO[bytes], file: IO[bytes], member: _Member, name: str) -> None:
        file.write(head := packed.read(_HEAD))
        self._count(files=0, size=0 if member.size else len(head))
        if len(head) == _HEAD and not (self._wanted(name) or _SIGNATURE.match(head)):
            file.truncate(member.size)  # some formats are known by their length
            self.cut.add(name)
            return
        while chunk := packed.read(1 << 20):
            self._count(files=0, size=0 if member.size else len(chunk))
            file.write(chunk)

    def _count(self, files: int, size: int) -> None:
        self._files, self._bytes = self._files + files, self._bytes + size
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            raise TooLargeError(
                f"it is too large: the limits are {MAX_BYTES >> 30} GiB and {MAX_FILES:,} files "
                "when unpacked. Unpack the tiles that you need"
            )


def _members(archive: Path) -> Iterator[_Member]:
    """Plain files only: links and devices are left out."""
    import bz2
    import gzip
    import lzma
    import stat
    import tarfile
    import zipfile

    with archive.open("rb") as file:
        head = file.read(2)
    if head == b"PK":
        with zipfile.ZipFile(archive) as packed:
            for entry in packed.infolist():
                if entry.flag_bits & 1 or entry.compress_type not in _ZIP_METHODS:
                    how = (
                        "with a password" if entry.flag_bits & 1 else _OTHER_METHODS.get(entry.compress_type)
                    )
                    raise InputError(
                        f"this ZIP is packed {how or 'by a rare method'}, which Python cannot unpack. "
                        f"Unpack it with your file manager, or with: 7z x {shlex.quote(archive.name)}"
                    )
                if not entry.filename.endswith(("/", "\\")) and not stat.S_ISLNK(entry.external_attr >> 16):
                    yield _Member(entry.filename, entry.file_size, partial(packed.open, entry))
        return
    openers: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
    opener = openers.get(head, open)
    with opener(archive, "rb") as file:
        is_tar = file.read(262)[257:] == b"ustar"
    if not is_tar:
        name = archive.stem if archive.suffix.lower() in (".gz", ".bz2", ".xz", ".hfz") else archive.name
        yield _Member(name, None, partial(opener, archive, "rb"))
        return
    with tarfile.open(archive) as tape:
        for each in tape:
            if each.isfile():
                yield _Member(each.name, each.size, partial(tape.extractfile, each))
