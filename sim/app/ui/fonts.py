"""pygame's own font, and the system's for the letters that it lacks."""

import unicodedata
import warnings
from functools import cache, lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from sim.app.sdl import pygame

_OWN_SCALE = 0.6875  # pygame draws its own font at this share of the size asked
_PROBE_SIZE = 24
_NO_LETTER = "\uffff"  # no font has it, so it shows how a font draws a missing letter
_SYSTEM_FONTS = (  # of Windows, macOS and Linux, under pygame's names
    "segoeui microsoftyahei microsoftyaheiui yugothic yugothicui meiryo msgothic malgungothic simsun "
    "leelawadeeui nirmalaui hiraginosans hiraginosansgb pingfangsc applesdgothicneo arialunicodems "
    "notosanscjkjp notosanscjksc sourcehansans wenquanyimicrohei wenquanyizenhei droidsansfallback "
    "ipagothic nanumgothic notosans notosansthai notosansdevanagari notosansarabic dejavusans unifont"
)


class Fonts:
    """The system's fonts take long to list, so that waits until a letter needs them."""

    def __init__(self) -> None:
        pygame.font.init()
        self._font = lru_cache(maxsize=32)(_open_font)
        self._file_for = cache(self._find_file)

    def coverage(self, text: str, pixels: int) -> NDArray[np.uint8]:
        """A line of text as rows of opacity, as high as pygame's font makes it."""
        own = self._font(None, pixels)
        if text.isascii():
            return _opacity(own, text)
        text = unicodedata.normalize("NFC", text)  # macOS spells file names with their accents apart
        height, runs = len(_opacity(own, "Ag")), []
        for file, letters in groupby(text, self._file_for):
            font = self._font(file, pixels)
            run = _opacity(font, "".join(letters))
            # Another font's taller line is cut to fit, evenly at the top and the bottom.
            spare = (len(run) - height) // 2 if file else 0
            runs.append(np.pad(run, ((height, height), (0, 0)))[height + spare : 2 * height + spare])
        return np.hstack(runs)

    def _find_file(self, letter: str) -> str | None:
        """None for pygame's font, which is also the last resort."""
        if letter.isascii() or self._has(None, letter):
            return None
        return next((file for file in _system_files() if self._has(file, letter)), None)

    def _has(self, file: str | None, letter: str) -> bool:
        try:
            font = self._font(file, _PROBE_SIZE)
            return not np.array_equal(_opacity(font, letter), _opacity(font, _NO_LETTER))
        except (OSError, pygame.error):  # a font that SDL cannot read
            return False


def _open_font(file: str | None, pixels: int) -> pygame.font.Font:
    return pygame.font.Font(file, max(round(pixels * _OWN_SCALE), 1) if file else pixels)


def _opacity(font: pygame.font.Font, text: str) -> NDArray[np.uint8]:
    if not font.size(text)[0]:  # a lone accent has no width, and pygame refuses to draw that
        return np.zeros((font.get_height(), 1), np.uint8)
    return pygame.surfarray.array_alpha(font.render(text, True, "white")).T


@cache
def _system_files() -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # of fonts that are not installed
        installed = set(pygame.font.get_fonts())
        names = [name for name in _SYSTEM_FONTS.split() if name in installed]
        return [file for name in names if (file := pygame.font.match_font(name))]
