"""The passes that show where the wheels have been: marks on the ground, and dust over sand."""

from functools import cache

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.gl import Mesh, Program
from sim.render.vehicle.trail import PRESSED, PRINTS, STRIDE, Trail
from sim.terrain.ground import Terrain

MARK_LIFE = 30.0  # s
DUST_LIFE = 1.5  # s
_TREAD_PITCH = 0.225  # m; a whole number of them makes a stride
_WIND = np.array([1.1, 0.3, 0.75])  # m/s


@cache
def _ribbons(lanes: int) -> Ints:
    """Triangles for the longest trail, print by print, shape (prints - 1, lanes, 6)."""
    first = (np.arange(PRINTS - 1)[:, None] * lanes + np.arange(lanes)) * 2
    return first[..., None] + np.array([0, 1, 2 * lanes, 2 * lanes + 1])[grid_triangles(2, 2).ravel()]


class MarksPass:
    def __init__(self) -> None:
        self._program = Program("marks")
        self._mesh = Mesh((3, 3))

    def draw(self, trail: Trail, terrain: Terrain, view: View, time: float) -> None:
        edges = trail.lay_on(terrain)
        prints, lanes = edges.shape[:2]
        if prints < 2 or time - trail.times[-1] > MARK_LIFE:
            return
        # Marks fade with age, and also before the record forgets them.
        room_behind = np.arange(PRINTS - prints, PRINTS) / PRINTS
        left = np.minimum(1 - (time - trail.times) / MARK_LIFE, room_behind)
        vertices = np.empty((prints, lanes, 2, 6), np.float32)
        vertices[..., :3] = edges[..., :3] - view.origin
        vertices[..., 3] = (-1, 1)
        vertices[..., 4] = (np.arange(prints) * STRIDE / _TREAD_PITCH)[:, None, None]
        vertices[..., 5] = edges[..., PRESSED] * np.clip(2.5 * left, 0, 1)[:, None, None]
        self._mesh.fill(vertices.reshape(-1, 6), _ribbons(lanes)[: prints - 1])
        self._program.use()
        self._mesh.draw()


class DustPass:
    def __init__(self) -> None:
        self._program = Program("dust")
        self._mesh = Mesh((2,), (4, 1))
        around = np.arange(6) * np.pi / 3
        self._mesh.fill(
            np.column_stack([np.cos(around), np.sin(around)]), [(0, k, k + 1) for k in range(1, 5)]
        )

    def draw(self, trail: Trail, terrain: Terrain, view: View, time: float, sunlight: float) -> None:
        puffs = dust_puffs(trail, terrain, time)
        if len(puffs):
            puffs[:, :3] -= view.origin
            self._program.use(right=(*view.axes[0], 0), up=(*view.axes[1], 0), daylight=(sunlight, 0, 0, 0))
            self._mesh.draw(puffs)


def dust_puffs(trail: Trail, terrain: Terrain, time: float) -> Floats:
    """Rows of x, y, z, radius and density: a puff from each print, behind each rear wheel in turn."""
    (young,) = np.nonzero((trail.times > time - DUST_LIFE) & (trail.times <= time) & (trail.speeds > 1.5))
    numbers, age = trail.numbers[young], time - trail.times[young]
    source = trail.lay_on(terrain)[young, numbers.astype(int) % 2].mean(axis=1)
    chance = np.sin(numbers[:, None] * (12.9898, 78.233, 37.719))
    centres = source[:, :3] + (0, 0, 0.15) + (_WIND + 0.55 * chance) * age[:, None]
    vigour = np.minimum(trail.speeds[young] / 9, 1.0) * source[:, PRESSED]
    density = 0.62 * vigour * np.minimum(age / 0.06, 1.0) * (1 - age / DUST_LIFE) ** 2
    return np.column_stack([centres, (0.32 + 1.15 * age**0.75) * (1 + 0.2 * chance[:, 0]), density])
