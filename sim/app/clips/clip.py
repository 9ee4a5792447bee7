"""One clip, from its first frame to its file."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sim.app.clips.encoder import RATE, Encoder
from sim.app.clips.mp4 import Mp4Encoder, find_codec
from sim.errors import InputError
from sim.files import atomic_write
from sim.jobs import Job, Jobs

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".gif", ".webp", ".mp4")


def check_format(suffix: str) -> None:
    """Raise InputError if this computer cannot write such a clip."""
    if suffix == ".mp4":
        find_codec()
    elif suffix == ".webp":
        from PIL import features

        if not features.check("webp"):
            raise InputError("this Pillow was built without WebP: record a .gif or .mp4")


class Clip:
    """Until it is saved it is a file with no name in `folder`, so even a crash leaves nothing behind.

    A job encodes each frame while the next is drawn.
    """

    def __init__(self, suffix: str, folder: Path, jobs: Jobs) -> None:
        check_format(suffix)
        self.suffix, self.frames = suffix, 0
        try:
            self._spool = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (`close` closes it)
        except OSError as error:
            raise InputError(f"cannot write in {folder.absolute()}: {error.strerror or error}") from None
        self._jobs = jobs
        self._encoding: Job[None] | None = None
        self._encoder: Encoder | None = None

    @property
    def seconds(self) -> float:
        return self.frames / RATE

    def add(self, pixels: NDArray[np.uint8]) -> None:
        """RGB rows from the top. Raises InputError if the frame before could not be written."""
        from PIL import Image

        self._wait()
        picture = Image.fromarray(pixels)
        self._encoding = self._jobs.start("The clip", lambda _: self._encode(picture))
        self.frames += 1

    def save(self, path: Path) -> None:
        self._wait()
        assert self._encoder
        with atomic_write(path) as file:
            self._encoder.write(file)

    def close(self) -> None:
        """It never fails: on a full disk, what could not be written is dropped with the rest."""
        with suppress(InputError):
            self._wait()
        if self._encoder:
            self._encoder.close()
        with suppress(OSError):
            self._spool.close()

    def _wait(self) -> None:
        try:
            if self._encoding:
                self._encoding.result()
        except OSError as error:
            raise InputError(f"cannot write the clip: {error.strerror or error}") from None

    def _encode(self, frame: "Image") -> None:
        from PIL import ImageOps

        if self._encoder is None:
            self._size, self._encoder = frame.size, _encoder_for(self.suffix)(self._spool, frame.size)
        resized = frame.size != self._size  # the window
        self._encoder.add(ImageOps.fit(frame, self._size) if resized else frame)


def _encoder_for(suffix: str) -> type[Encoder]:
    from sim.app.clips.gif import GifEncoder  # these load Pillow, which a drive starts faster without
    from sim.app.clips.webp import WebpEncoder

    return {".gif": GifEncoder, ".webp": WebpEncoder, ".mp4": Mp4Encoder}[suffix]
