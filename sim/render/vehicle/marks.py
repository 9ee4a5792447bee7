"""The pass that draws tyre and track marks on the ground, and a wake on water."""

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.gpu.gl import VertexArray
from sim.render.gpu.program import Program
from sim.render.vehicle.trail import PRINTS, SLIDE, STRIDE, TIME, Trail
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import PAVED, SURFACES, WATER
from sim.terrain.watch import GroundWatch

MARK_LIFE = 30.0  # s
_WAKE_LIFE = 2.0  # s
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


def _ribbons(lanes: int) -> Ints:
    """Triangles for the longest trail, print by print, shape (prints - 1, lanes, 6)."""
    first = (np.arange(PRINTS - 1)[:, None] * lanes + np.arange(lanes)) * 2
    return first[..., None] + np.array([0, 1, 2 * lanes, 2 * lanes + 1])[grid_triangles(2, 2).ravel()]


class MarksPass:
    """The mesh is filled again for a new print. The shader does the fading."""

    def __init__(self) -> None:
        numbers = {"SURFACES": len(SURFACES), "WATER": WATER, "ASPHALT": PAVED[-1], "PRINTS": PRINTS}
        lives = {"MARK_LIFE": MARK_LIFE, "WAKE_LIFE": _WAKE_LIFE}
        self._program = Program("marks", TREADS=STRIDE / _TREAD_PITCH, **numbers, **lives)
        looks = np.array([_LOOKS[name] for name in SURFACES], np.float32)
        self._program.use(treads=looks[:, :4].copy(), paints=looks[:, 1:].copy())
        self._mesh, self._lanes = VertexArray((3, 2, 4)), 0
        self._edges: Floats | None = None
        self._watch = GroundWatch()

    def draw(self, trail: Trail, terrain: Terrain, view: View, time: float) -> None:
        edges = trail.lay_on(terrain)
        prints, lanes = edges.shape[:2]
        if prints < 2 or (age := time - trail.prints[-1, TIME]) > MARK_LIFE:
            return
        if self._watch.catch_up(terrain) or edges is not self._edges:
            self._edges, self._anchor = edges, view.origin
            self._fill(trail, edges)
        anchor = (*(self._anchor - view.origin).tolist(), age)
        self._program.use(anchor=anchor, record=(2 * lanes, PRINTS - prints, 0, 0))
        self._mesh.draw_span(range(2 * lanes * (prints - 1)))

    def _fill(self, trail: Trail, edges: Floats) -> None:
        """As marks.glsl reads it. Times count from the latest print."""
        vertices, prints = np.empty((*edges.shape[:3], 9), np.float32), trail.prints[:, None, None]
        vertices[..., :5] = edges - (*self._anchor.tolist(), 0, 0)
        vertices[..., 5:7] = edges[..., :2] - edges[..., ::-1, :2]
        vertices[..., 7], vertices[..., 8] = prints[..., TIME] - trail.prints[-1, TIME], prints[..., SLIDE]
        self._mesh.vertices.fill(vertices)
        if self._lanes != edges.shape[1]:
            self._lanes = edges.shape[1]
            self._mesh.indices.fill(_ribbons(self._lanes).astype(np.uint32))
