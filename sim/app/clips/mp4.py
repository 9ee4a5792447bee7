"""MP4, by ffmpeg. It encodes into the spool as a stream, which is wrapped as an MP4 at the end."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from typing import IO, TYPE_CHECKING, Any, BinaryIO

from sim.app.clips.encoder import RATE, Encoder
from sim.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

_FFMPEG = ["ffmpeg", "-hide_banner", "-loglevel", "error"]
_CODECS = {"libx264": "-preset veryfast -crf 20", "mpeg4": "-q:v 3"}  # some systems' ffmpeg lacks the first
_COLOURS = (  # as players expect them, which needs even sides
    "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709 -pix_fmt yuv420p "
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
)
# Ctrl+C must not reach ffmpeg, which still has the clip to finish.
if sys.platform == "win32":
    _APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _APART: dict[str, Any] = {"start_new_session": True}


@cache
def find_codec() -> str:
    """Raises InputError if there is no ffmpeg that works."""
    try:
        listed = subprocess.run([*_FFMPEG, "-encoders"], capture_output=True, stdin=subprocess.DEVNULL).stdout
    except OSError:
        raise InputError(
            "an MP4 needs ffmpeg, which is not installed: install it, or record a .webp or .gif"
        ) from None
    for codec in _CODECS:
        if codec.encode() in listed.split():
            return codec
    raise InputError("this ffmpeg cannot encode an MP4: install another, or record a .webp or .gif")


class Mp4Encoder(Encoder):
    def __init__(self, spool: IO[bytes], size: tuple[int, int]) -> None:
        super().__init__(spool, size)
        source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {RATE} -i pipe:0"
        words = f"{source} {_COLOURS} -c:v {find_codec()} {_CODECS[find_codec()]} -f matroska pipe:1".split()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self._ffmpeg = subprocess.Popen(
            [*_FFMPEG, *words], stdin=subprocess.PIPE, stdout=spool, stderr=self._errors, **_APART
        )

    def add(self, frame: "Image") -> None:
        assert self._ffmpeg.stdin
        try:
            self._ffmpeg.stdin.write(frame.tobytes())
        except OSError:
            self._check(self._end_stream() or 1)

    def write(self, file: BinaryIO) -> None:
        self._check(self._end_stream())
        self._spool.seek(0)
        wrap = "-f matroska -i pipe:0 -c copy -movflags +faststart -f mp4 -y".split()  # noqa: SIM905
        command = [*_FFMPEG, *wrap, f"file:{file.name}"]
        self._check(subprocess.call(command, stdin=self._spool, stderr=self._errors, **_APART))

    def close(self) -> None:
        self._end_stream()
        self._errors.close()

    def _end_stream(self) -> int:
        assert self._ffmpeg.stdin
        with suppress(OSError):
            self._ffmpeg.stdin.close()
        return self._ffmpeg.wait()

    def _check(self, status: int) -> None:
        if status:
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace").strip().splitlines()
            raise InputError(f"ffmpeg failed: {said[0] if said else f'it ended with status {status}'}")
