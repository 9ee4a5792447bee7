"""MP4, by ffmpeg. It encodes into the spool as a stream, which is wrapped as an MP4 at the end."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from typing import IO, TYPE_CHECKING, Any, BinaryIO

from sim.app.clips.encoder import RATE, Encoder
from sim.app.notices import complain
from sim.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

_FFMPEG = ["ffmpeg", "-hide_banner", "-loglevel", "error"]
# H.264 in software, then in hardware. The last is MPEG-4 Part 2, which every ffmpeg has.
_CODECS = (
    "libx264", "libopenh264", "h264_videotoolbox", "h264_mf", "h264_nvenc", "h264_amf", "h264_qsv", "mpeg4",
)  # fmt: skip
_QUALITY = {"libx264": "-preset veryfast -crf 20", "mpeg4": "-q:v 3"}  # the others take a bit rate
_BITS_A_PIXEL, _LEAST_BIT_RATE = 0.3, 1_000_000
_TRIAL_SECONDS = 10.0  # for an encoder in hardware, whose driver may hang
# As players expect them, which needs even sides. From 7.1 ffmpeg takes the tags from the frames, by
# `setparams`; before 4.4 it took them only from the options.
_COLOURS = (
    "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709,format=yuv420p,"
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 "
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
)
# Ctrl+C must not reach ffmpeg, which still has the clip to finish.
if sys.platform == "win32":
    _APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _APART: dict[str, Any] = {"start_new_session": True}


@cache
def find_codec(size: tuple[int, int] = (320, 180)) -> str:
    """The first that encodes a frame of this size. Raises InputError if there is no ffmpeg that works.

    ffmpeg's own list would not do: it names encoders whose hardware is missing, and some refuse some sizes.
    """
    frame = bytes(3 * size[0] * size[1])
    for codec in _CODECS:
        timeout = _TRIAL_SECONDS if codec.startswith("h264_") else None
        try:
            trial = subprocess.run(
                _encoding(codec, size), input=frame, capture_output=True, timeout=timeout, **_APART
            )
        except subprocess.TimeoutExpired:
            continue
        except OSError:
            raise InputError(
                "an MP4 needs ffmpeg, which is not installed: install it, or record a .webp or .gif"
            ) from None
        if not trial.returncode:
            return codec
    raise InputError("this ffmpeg cannot encode an MP4: install another, or record a .webp or .gif")


def _encoding(codec: str, size: tuple[int, int]) -> list[str]:
    """The command that turns RGB frames on its input into Matroska on its output."""
    bit_rate = max(round(_BITS_A_PIXEL * size[0] * size[1] * RATE), _LEAST_BIT_RATE)
    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {RATE} -i pipe:0"
    quality = _QUALITY.get(codec, f"-b:v {bit_rate}")
    return [*_FFMPEG, *f"{source} {_COLOURS} -c:v {codec} {quality} -f matroska pipe:1".split()]


class Mp4Encoder(Encoder):
    def __init__(self, spool: IO[bytes], size: tuple[int, int]) -> None:
        super().__init__(spool, size)
        codec = find_codec(size)
        if codec == "mpeg4":
            complain(
                "this ffmpeg has no H.264 encoder for the clip, so it will be MPEG-4 Part 2, which browsers "
                "do not play: install an ffmpeg with libx264, or record a .webp"
            )
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self._ffmpeg = subprocess.Popen(
            _encoding(codec, size), stdin=subprocess.PIPE, stdout=spool, stderr=self._errors, **_APART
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
