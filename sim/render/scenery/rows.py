"""The table that describes what to draw: a row for each tree, boulder or plant."""

import numpy as np

from sim.arrays import Floats
from sim.terrain.scenery.biomes import KINDS

# The columns of a row. The first twelve are the shader's three attributes.
X, Y, Z, HEIGHT, RED, GREEN, BLUE, WIDTH, CHANCE, LIT, TILT_EAST, TILT_NORTH, KIND, RADIUS = range(14)
COLUMNS = 14
_SLACK = 10.0  # m
# Kinds that are only drawn. They follow the solid ones.
BUSH, SAPLING, FERN, STONE, TUFT, FLOWERS = range(len(KINDS), len(KINDS) + 6)

# By kind: the crown's radius and the height of its lower edge, as shares of the tree's height.
CROWN_RADIUS, CROWN_FOOT = np.transpose(
    [
        (0, 0),
        (0.23, 0.2),
        (0.22, 0.54),
        (0.38, 0.36),
        (0.21, 0.35),
        (0.2, 0.24),
        (0.11, 0.4),
        (0.5, 0.72),
        (0.33, 0.66),
    ]
)


class Rows:
    """A stream's table of rows, with compact copies of what is needed to choose among them."""

    def __init__(self, table: Floats) -> None:
        self.table, self.kinds = table, table[:, KIND].astype(np.int64)
        self.sizes = np.maximum(table[:, HEIGHT], table[:, WIDTH]).astype(np.float32)
        self.anchor = table[0, :3] if len(table) else np.zeros(3)
        self.middles = (table[:, :3] - self.anchor).T.astype(np.float32, order="C")
        """From the anchor, shape (3, rows)."""
        self.middles[2] += 0.5 * self.sizes
        self._listed, self._listed_for = table, (0.0, 0.0, -1.0)  # the last answer, with some slack

    def around(self, x: float, y: float, reach: float) -> Floats:
        """A copy of the rows within `reach` metres east and north of a place."""
        (last_x, last_y, last_reach), rows = self._listed_for, self._listed
        if max(abs(x - last_x), abs(y - last_y)) + reach > last_reach:
            self._listed_for, middle = (x, y, reach + _SLACK), np.array([[x], [y]]) - self.anchor[:2, None]
            away = abs(self.middles[:2] - middle.astype(np.float32)).max(axis=0)
            rows = self._listed = self.table[away < reach + _SLACK + 1]
        return rows[np.maximum(abs(rows[:, X] - x), abs(rows[:, Y] - y)) < reach]


NO_ROWS = Rows(np.zeros((0, COLUMNS)))
