"""Animated WebP. Pillow compresses each frame, but its own writer would keep them all in memory.

The file is a tree of RIFF chunks, as in https://developers.google.com/speed/webp/docs/riff_container.
"""

import io
from typing import BinaryIO

from PIL import Image

from sim.app.clips.encoder import RATE, Encoder
from sim.errors import InputError

_STILL_HEADER = 12  # bytes before the one chunk of a plain picture
_IS_ANIMATED = _REPLACES = b"\x02"  # flags: of the file, and of a frame that is not blended with the last
_MOST_BYTES = 2**32 - 1024


class WebpEncoder(Encoder):
    quality = 80

    def add(self, frame: Image.Image) -> None:
        still = io.BytesIO()
        frame.save(still, "WEBP", quality=self.quality, method=3)
        header = bytes(6) + self._sides() + (1000 // RATE).to_bytes(3, "little") + _REPLACES
        chunk = _chunk(b"ANMF", header + still.getvalue()[_STILL_HEADER:])
        if self._spool.tell() + len(chunk) > _MOST_BYTES:
            raise InputError("a WebP file holds at most 4 GB")
        self._spool.write(chunk)

    def write(self, file: BinaryIO) -> None:
        start = b"WEBP" + _chunk(b"VP8X", _IS_ANIMATED + bytes(3) + self._sides()) + _chunk(b"ANIM", bytes(6))
        length = len(start) + self._spool.seek(0, io.SEEK_END)
        file.write(b"RIFF" + length.to_bytes(4, "little") + start)
        self._copy_spool(file)

    def _sides(self) -> bytes:
        return b"".join((side - 1).to_bytes(3, "little") for side in self._size)


def _chunk(name: bytes, content: bytes) -> bytes:
    """The content's length must be even."""
    return name + len(content).to_bytes(4, "little") + content
