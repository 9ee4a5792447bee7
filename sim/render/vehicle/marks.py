"""The pass that draws tyre and track marks on the ground, and a wake on water."""

from functools import cache

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.gl import VertexArray
from sim.render.gpu.program import Program
from sim.render.vehicle.trail import PRESSED, PRINTS, SLIDE, STRIDE, SURFACE, TIME, Trail
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import PAVED, SURFACES, WATER
from sim.terrain.watch import GroundWatch

MARK_LAYOUT = (3, 3, 4)  # as marks.glsl reads it
MARK_LIFE = 30.0  # s
_WAKE_LIFE = 2.0  # s
_FADING_STEP = 0.2  # s
_TREAD_PITCH = 0.225  # m; a whole number of them makes a stride
_LOOKS = {  # how clearly the tread prints; then red, green, blue and opacity
    "grass": (1.0, 0.13, 0.12, 0.05, 0.24),
    "dirt": (1.2, 0.17, 0.10, 0.05, 0.30),
    "sand": (1.0, 0.30, 0.15, 0.08, 0.24),
    "rock": (0.3, 0.06, 0.06, 0.07, 0.12),
    "snow": (1.0, 0.20, 0.28, 0.50, 0.32),
    "gravel": (0.4, 0.20, 0.17, 0.13, 0.20),
    "asphalt": (0.0, 0.03, 0.03, 0.03, 0.17),
    "water": (0.0, 0.95, 0.98, 1.00, 0.55),
}
_LOOK_TABLE = np.array([_LOOKS[name] for name in SURFACES], np.float32)


@cache
def _ribbons(lanes: int) -> Ints:
    """Triangles for the longest trail, print by print, shape (prints - 1, lanes, 6)."""
    first = (np.arange(PRINTS - 1)[:, None] * lanes + np.arange(lanes)) * 2
    return first[..., None] + np.array([0, 1, 2 * lanes, 2 * lanes + 1])[grid_triangles(2, 2).ravel()]


class MarksPass:
    def __init__(self) -> None:
        self._program = Program("marks")
        self._mesh = VertexArray(MARK_LAYOUT)
        self._edges: Floats | None = None
        self._watch = GroundWatch()
        self._anchor: Floats = np.zeros(3)

    def draw(self, trail: Trail, terrain: Terrain, view: View, time: float) -> None:
        edges = trail.lay_on(terrain)
        if len(edges) < 2 or time - trail.prints[-1, TIME] > MARK_LIFE:
            return
        # Marks fade too slowly to need it in each frame, but a wake on water spreads quickly.
        wake = terrain.land.has_water and bool((edges[..., SURFACE] == WATER).any())
        time = time if wake else time // _FADING_STEP * _FADING_STEP
        if self._watch.catch_up(terrain, time) or edges is not self._edges:
            self._edges, self._anchor = edges, view.origin.copy()
            self._fill(trail, edges, time)
        self._program.use(anchor=(*(self._anchor - view.origin).tolist(), 0))
        self._mesh.draw()

    def _fill(self, trail: Trail, edges: Floats, time: float) -> None:
        prints, lanes = edges.shape[:2]
        age, slide = time - trail.prints[:, TIME, None, None], trail.prints[:, SLIDE, None, None]
        surfaces = edges[..., SURFACE].astype(np.intp)
        vertices = np.empty((prints, lanes, 2, sum(MARK_LAYOUT)), np.float32)
        vertices[..., :3] = edges[..., :3] - self._anchor
        vertices[..., 3] = (-1, 1)
        vertices[..., 4] = (np.arange(prints) * STRIDE / _TREAD_PITCH)[:, None, None]
        vertices[..., 5:] = _LOOK_TABLE.take(surfaces, axis=0)

        # Marks fade with age, and also before the record forgets them. A slide smears and darkens them.
        room_behind = np.arange(PRINTS - prints, PRINTS)[:, None, None] / PRINTS
        strength = np.clip(2.5 * np.minimum(1 - age / MARK_LIFE, room_behind), 0, 1) * (1 + 1.6 * slide)
        strength = np.where(surfaces == PAVED[-1], strength * slide, strength)  # only a skid marks asphalt
        if (wet := surfaces == WATER).any():
            strength = np.where(wet, np.maximum(1 - age / _WAKE_LIFE, 0.0) ** 2, strength)
            widening = np.minimum(age, _WAKE_LIFE) * 3.0 * wet
            vertices[..., :2] += (edges[..., :2] - edges[..., ::-1, :2]) * widening[..., None]
        vertices[..., 5] *= 1 - slide
        vertices[..., 9] *= strength * edges[..., PRESSED]
        self._mesh.fill(vertices.reshape(-1, vertices.shape[-1]), _ribbons(lanes)[: prints - 1])
