"""The scatter pass: tufts, stones and shrubs, which give a sense of speed and scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from OpenGL import GL

from sim.arrays import Floats, Ints
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.gl import Mesh, Program, enabled
from sim.render.ground.clipmap import STRIP, Clipmap
from sim.render.ground.grain import cloudy_noise
from sim.render.ground.palettes import Palette
from sim.render.ground.relief import FIELDS, HEIGHT
from sim.render.quality import Quality

Model = tuple[Floats, Ints]
"""Vertices (x, y, z, role, normal) and triangles. The roles are those in scatter.glsl."""
BLADE, STONE, LEAVES, SHADOW = range(4)

# Where an instance's columns start. Its x, y, size and a random number come first.
_FIELDS, _CELL_SIZE, _COLUMNS = 4, 4 + 2 * FIELDS, 5 + 2 * FIELDS
_MARGINS = np.array([3, 3, 3, 3, -1])  # in sizes, for each of a view's planes
_TABLE = 128  # plots a side before the arrangement repeats


def _tuft() -> Model:
    vertices = []
    for angle, height in ((0.0, 1.0), (1.4, 0.6), (2.5, 0.9), (3.9, 0.7), (5.0, 0.85)):
        out = np.array([np.cos(angle), np.sin(angle), 0.0])
        across = np.cross(out, (0, 0, 1))
        for point in (0.1 * out - 0.17 * across, 0.1 * out + 0.17 * across, 0.55 * out + (0, 0, height)):
            vertices.append([*point, BLADE, 0, 0, 1])
    return np.array(vertices), np.arange(len(vertices)).reshape(-1, 3)


def _mound(role: int, lumps: list[tuple[float, float, float, float]], sides: int) -> Model:
    """Lumps of (x, y, radius, height), and their shadow on the ground to the east."""
    random = np.random.default_rng(role)
    vertices: list[list[float]] = []
    triangles = []
    wrapped = (np.arange(2)[:, None] * sides + np.arange(sides + 1) % sides).ravel()
    for x, y, radius, height in lumps:
        angles = (np.arange(sides) + np.array([[0.0], [0.5]])).ravel() * 2 * np.pi / sides
        spread, up = np.repeat([[1.0, 0.8], [-0.25, 0.68]], sides, axis=1) * random.uniform(
            0.85, 1.15, 2 * sides
        )
        unit = np.vstack([np.column_stack([np.cos(angles) * spread, np.sin(angles) * spread, up]), (0, 0, 1)])
        crown = [(sides + k, sides + (k + 1) % sides, 2 * sides) for k in range(sides)]
        triangles += list(np.vstack([wrapped[grid_triangles(2, sides + 1)], crown]) + len(vertices))
        vertices += [[*(each * (radius, radius, height) + (x, y, 0)), role, *each] for each in unit]
    reach = 2.1 * lumps[0][3]
    outline = [(0, -0.8), (0.7 * reach, -0.65), (1.15 * reach, 0), (0.7 * reach, 0.65), (0, 0.8)]
    triangles += list(np.array([(0, 1, 2), (0, 2, 3), (0, 3, 4)]) + len(vertices))
    vertices += [[x, y, 0, SHADOW, 0, 0, 1] for x, y in outline]
    return np.array(vertices), np.array(triangles)


@dataclass(frozen=True)
class _Kind:
    model: Callable[[], Model]
    share: Callable[[Palette], float]  # of the plots that hold one
    plot: float  # m a side
    reach: float  # m
    sizes: tuple[float, float]  # m
    solid: bool = True  # a blade is seen from both sides


_KINDS = (
    _Kind(_tuft, lambda palette: 0.6 * palette.biome.tufts, 1.1, 28.0, (0.12, 0.32), solid=False),
    _Kind(
        lambda: _mound(STONE, [(0, 0, 1, 0.7)], 5),
        lambda palette: 0.5 * palette.biome.stones,
        5.0,
        80.0,
        (0.06, 0.42),
    ),
    _Kind(
        lambda: _mound(LEAVES, [(0, 0, 1, 1.05), (0.55, 0.65, 0.7, 0.65)], 5),
        lambda palette: 0.33 * palette.biome.shrubs,
        9.0,
        290.0,
        (0.45, 1.45),
    ),
)


@cache
def _tables() -> tuple[Floats, Floats]:
    """For each plot, four random numbers, and the density above which it is taken."""
    chance = np.random.default_rng(5).random((_TABLE * _TABLE, 5))
    clumps = cloudy_noise(_TABLE, seed=6, finest=3, coarsest=30).ravel()
    return chance[:, :4], chance[:, 4] * np.exp(0.35 - 1.1 * clumps)


class _Layer:
    """All of one kind around the vehicle."""

    def __init__(self, kind: _Kind, quality: Quality) -> None:
        self.kind, self.reach = kind, kind.reach * quality.scatter_reach
        self.mesh = Mesh((4, 3), (4,) * 7 + (1,))
        self.mesh.fill(*kind.model())
        self.instances = np.zeros((0, _COLUMNS), np.float32)
        self.centre = np.full(3, np.inf)
        self.version = -1

    def strayed(self, origin: Floats) -> bool:
        return math.dist(origin[:2].tolist(), self.centre[:2].tolist()) > 0.1 * self.reach

    def plant(self, clipmap: Clipmap, palette: Palette, origin: Floats) -> None:
        """Fill the plots around this place, which becomes the centre that x and y are measured from."""
        kind, (random, thresholds) = self.kind, _tables()
        self.centre, self.version = origin, clipmap.version
        span = np.arange(-(count := int(1.05 * self.reach / kind.plot) + 1), count + 1)
        i, j = (int(each // kind.plot) + span for each in origin[:2])
        plots = j[:, None] % _TABLE * _TABLE + i % _TABLE
        rows, columns = np.nonzero(
            (thresholds[plots] < kind.share(palette)) & (np.hypot(span, span[:, None]) < count)
        )
        chance = random[plots[rows, columns]]
        x, y = (i[columns] + chance[:, 0]) * kind.plot, (j[rows] + chance[:, 1]) * kind.plot

        self.instances = np.zeros((len(x), _COLUMNS), np.float32)
        smallest, largest = kind.sizes
        size = smallest + (largest - smallest) * chance[:, 2] ** 2
        self.instances[:, :_FIELDS] = np.column_stack([x - origin[0], y - origin[1], size, chance[:, 3]])
        distance = np.maximum(np.abs(x - origin[0]), np.abs(y - origin[1]))
        waiting = np.ones(len(x), bool)
        for level in clipmap.levels:
            here = waiting & (distance < (level.reach + STRIP // 2) * level.step) & level.holds(x, y)
            self.instances[here, _FIELDS:_CELL_SIZE] = level.sample(x[here], y[here]).reshape(-1, 2 * FIELDS)
            self.instances[here, _CELL_SIZE] = level.step
            waiting &= ~here
            if not waiting.any():
                break
        self.instances = self.instances[~waiting]
        self._places = self.instances[:, [0, 1, _FIELDS + HEIGHT]].T.copy()
        self._places[2] -= origin[2]

    def in_view(self, view: View) -> Floats:
        shift = self.centre - view.origin
        planes, size = view.planes, self.kind.sizes[1]
        # A plant just outside the picture still leans or casts its shadow into it; one at the cut must not.
        limits = -(planes[:, :3] @ shift + planes[:, 3] + size * _MARGINS[: len(planes)])
        seen = (planes[:, :3].astype(np.float32) @ self._places > limits.astype(np.float32)[:, None]).all(
            axis=0
        )
        visible = self.instances.compress(seen, axis=0)
        visible[:, :2] += shift[:2]
        return visible


class ScatterPass:
    def __init__(self, quality: Quality) -> None:
        self._program = Program("scatter")
        self._layers = [_Layer(kind, quality) for kind in _KINDS]
        self._clipmap: Clipmap | None = None

    def draw(self, clipmap: Clipmap, palette: Palette, view: View, busy: bool) -> None:
        """`busy` frames, which have streamed ground already, replant only what cannot wait."""
        due = [each for each in self._layers if clipmap is not self._clipmap or each.strayed(view.origin)]
        oldest = min(self._layers, key=lambda layer: layer.version)
        if not due and oldest.version < clipmap.version - (len(clipmap.levels) if busy else 0):
            due = [oldest]
        self._clipmap = clipmap
        for layer in due:
            layer.plant(clipmap, palette, view.origin)
        for layer in self._layers:
            # From far above, everything shrinks away before its circle's edge comes into view.
            zoom_fade = min(2.0 - 3.6 * view.half_height / layer.reach, 1.0) if view.orthographic else 1.0
            if zoom_fade > 0:
                self._program.use(layer=(layer.reach, zoom_fade, 0, 0))
                with enabled(GL.GL_CULL_FACE, when=layer.kind.solid):
                    layer.mesh.draw(layer.in_view(view))
