"""What the formats of a clip have in common."""

import shutil
from abc import ABC, abstractmethod
from typing import IO, TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from PIL.Image import Image

RATE = 25  # frames a second; GIF counts in hundredths of a second, so it cannot hold 30 or 60 evenly


class Encoder(ABC):
    """It writes each frame to the `spool` at once, so that a clip of any length takes the same memory."""

    def __init__(self, spool: IO[bytes], size: tuple[int, int]) -> None:
        self._spool, self._size = spool, size

    @abstractmethod
    def add(self, frame: "Image") -> None:
        """An RGB picture of the clip's size."""

    @abstractmethod
    def write(self, file: BinaryIO) -> None:
        """Write the whole clip. After a failure it may be called again, with another file."""

    def close(self) -> None:  # noqa: B027 (most hold nothing but the spool)
        """Let go of whatever it holds."""

    def _copy_spool(self, file: BinaryIO) -> None:
        self._spool.seek(0)
        shutil.copyfileobj(self._spool, file)
