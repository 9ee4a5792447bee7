"""The pass that draws what the wheels throw up. The shader makes it from the trail's prints, and ages it."""

from functools import lru_cache

import numpy as np

from sim.arrays import Floats
from sim.render.camera.view import View
from sim.render.gpu.gl import Program, VertexArray
from sim.render.vehicle.trail import NUMBER, SLIDE, TIME, Trail
from sim.terrain.ground import Terrain
from sim.terrain.scenery.biomes import PAVING_COLOURS, Biome
from sim.terrain.scenery.surfaces import GRASS, SURFACES, WATER
from sim.terrain.watch import GroundWatch

_LONGEST_LIFE, _LONGEST_FLIGHT = 1.5, 1.2  # s, of a puff and of a bit
_SLOWEST = 1.5  # m/s; a slower wheel throws up nothing
_BITS = 7  # at most, from each of the two rear wheels at each print
_NUMBERS = 4096  # prints after which their chances repeat, so that a number keeps its digits
_THROWN = {  # a puff's density, size and life in s; then the bits' share, largest radius in m, and speed
    "grass": (0.36, 0.5, 0.7, 0.85, 0.065, 0.95),
    "dirt": (0.75, 0.95, 1.3, 0.6, 0.06, 0.95),
    "sand": (0.62, 1.0, 1.5, 0.9, 0.02, 0.85),
    "rock": (0.2, 0.55, 0.7, 0.3, 0.032, 1.0),
    "snow": (0.8, 0.85, 1.0, 0.8, 0.05, 1.0),
    "water": (0.9, 0.95, 0.8, 1.0, 0.032, 1.45),
    "gravel": (0.7, 1.0, 1.4, 0.7, 0.03, 1.1),
    "asphalt": (0.0, 0.6, 0.9, 0.0, 0.02, 1.0),
}


class DustPass:
    def __init__(self) -> None:
        self._layers = []
        for flags, sides, count in (((), 6, 1), (("BITS",), 5, _BITS)):
            number, corner = np.divmod(np.arange(count * sides), sides)
            mesh, around = VertexArray((3,), (4, 4, 4)), corner * 2 * np.pi / sides
            fans = [(0, k, k + 1) for k in range(1, sides - 1)] + sides * np.arange(count)[:, None, None]
            mesh.fill(np.column_stack([np.cos(around), np.sin(around), number]), fans)
            self._layers.append((Program("dust", *flags, SURFACES=len(SURFACES), SLOWEST=_SLOWEST), mesh))
        self._edges: Floats | None = None
        self._watch = GroundWatch()

    def draw(self, trail: Trail, terrain: Terrain, view: View, time: float, sunlight: float) -> None:
        edges, land = trail.lay_on(terrain), terrain.land
        if self._watch.catch_up(terrain) or edges is not self._edges:
            self._edges, self._anchor = edges, view.origin
            self._fill(trail, edges)
        right, up, _ = view.axes.tolist()
        anchor = (*(self._anchor - view.origin).tolist(), time - self._latest)
        looks = _looks(land.biome, land.plain)
        for (program, mesh), count, (amounts, colours) in zip(self._layers, self._counts, looks, strict=True):
            program.use(
                anchor=anchor, right=(*right, sunlight), up=(*up, 0), amounts=amounts, colours=colours
            )
            mesh.draw_copies(count)

    def _fill(self, trail: Trail, edges: Floats) -> None:
        """A row for each wheel of each young print, as dust.glsl reads it. Times count from the latest."""
        times = trail.prints[:, TIME]
        self._latest = float(times[-1])
        first, flying = times.searchsorted([self._latest - _LONGEST_LIFE, self._latest - _LONGEST_FLIGHT])
        lanes, prints = edges[first:, :2], trail.prints[first:] - (self._latest, 0, 0, 0, 0, 0)
        prints[:, NUMBER] %= _NUMBERS
        rows = np.empty((len(prints), 2, 12), np.float32)
        rows[..., :5] = (lanes[:, :, 0] + lanes[:, :, 1]) / 2 - (*self._anchor.tolist(), 0, 0)
        rows[..., 5:11], rows[..., 11] = prints[:, None], (0, 1)
        self._counts = []
        for (_, mesh), young in zip(self._layers, (rows, rows[flying - first :]), strict=True):
            mesh.instances.fill(young)
            self._counts.append(2 * len(young))


def raises_dust(trail: Trail, terrain: Terrain, time: float) -> bool:
    """False where there can be none. Plain grass has only that of a slide."""
    if not len(trail.prints) or time - trail.prints[-1, TIME] > _LONGEST_LIFE:
        return False
    land = terrain.land
    return not land.plain or land.biome.sandy or bool(trail.prints[:, SLIDE].any())


@lru_cache(maxsize=4)
def _looks(biome: Biome, plain: bool) -> Floats:
    """The shader's tables: [puffs or bits, amounts or colours in linear units, surface]."""
    sand, foam = biome.dry if biome.sandy else biome.sand, (0.93, 0.97, 1.0)
    turf = 0.8 * np.array(biome.dirt) + 0.2 * np.array(biome.lush)  # a tyre tears up mostly earth
    colours = {  # of the puffs and of the bits, and the bits' brightness
        "grass": (biome.dirt, turf, 0.4),
        "dirt": (biome.dirt, biome.dirt, 0.5),
        "sand": (sand, sand, 0.8),
        "rock": (biome.rock, biome.rock, 0.7),
        "snow": (biome.snow, biome.snow, 1.3),
        "water": (foam, foam, 1.4),
        "gravel": (PAVING_COLOURS[1], PAVING_COLOURS[1], 0.6),
        "asphalt": (foam, foam, 0.0),  # only a skid's smoke
    }
    puffs, bits, brightness = (
        np.array(each) for each in zip(*map(colours.__getitem__, SURFACES), strict=True)
    )
    table = np.zeros((2, 2, len(SURFACES), 4), np.float32)
    table[:, 0, :, :3] = np.hsplit(np.array([_THROWN[name] for name in SURFACES]), 2)
    table[:, 1, :, :3] = puffs**2 * 0.75 + 0.2, bits**2 * brightness[:, None]
    if plain:
        table[1, 0, :WATER, 0] = table[0, 0, GRASS, 0] = 0.0
    return table
