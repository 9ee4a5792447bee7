"""Capital letters as straight strokes, so that a sign needs no texture.

A letter is one or more pen strokes through the points of a grid, numbered as on a keypad:  7 8 9
                                                                                            4 5 6
                                                                                            1 2 3
"""

from itertools import pairwise

import numpy as np

from sim.arrays import Points

_PEN = {
    "A": "14863 46", "B": "178563 13 45", "C": "9713", "D": "178621", "E": "9713 45", "F": "971 45",
    "G": "971365", "H": "17 39 46", "I": "79 82 13", "J": "9314", "K": "17 943", "L": "713", "M": "17593",
    "N": "1739", "O": "17931", "P": "17964", "Q": "17931 53", "R": "17964 53", "S": "974631", "T": "79 82",
    "U": "7139", "V": "729", "W": "71539", "X": "19 73", "Y": "759 52", "Z": "7913",
}  # fmt: skip
_WIDTH, _PITCH = 0.55, 0.85  # of a letter, and from one to the next, as shares of the height


def strokes(text: str) -> Points:
    """The two ends of each, shape (n, 2), for a line of text one unit high that is centred on 0."""
    ends: list[tuple[complex, complex]] = []
    for place, letter in enumerate(text.upper()):
        left = (place - len(text) / 2) * _PITCH + (_PITCH - _WIDTH) / 2
        for pen in _PEN.get(letter, "").split():
            points = [
                complex(left + (int(key) - 1) % 3 * _WIDTH / 2, (int(key) - 1) // 3 / 2 - 0.5) for key in pen
            ]
            ends += pairwise(points)
    return np.array(ends, np.complex128).reshape(-1, 2)
