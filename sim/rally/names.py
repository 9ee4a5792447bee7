"""A stage's name, from where it is and what it is like.

It tells what the stage turned out to be, and the nearest village, peak or road. A landscape's places have
made-up names.
"""

from random import Random

import numpy as np

from sim.arrays import Points
from sim.rally.line import is_loop
from sim.rally.roads import CIRCUIT, CLIMB, DESCENT, SPRINT
from sim.rally.stage import Stage
from sim.terrain.features.countryside.maker import Countryside
from sim.terrain.features.countryside.network import made_up_name
from sim.terrain.ground import Terrain
from sim.terrain.labels import plain_text
from sim.terrain.perlin import PerlinTerrain

_NEAR = 1500.0  # m from the track, within which a place lends its name
_PARISH = 400.0  # m a side of the squares of a landscape that have a name each
_STEEP = 0.025  # the mean rise per metre of a climb
_ON = {"sand": "Sand", "snow": "Snowfield", "rock": "Rocky", "dirt": "Dust", "gravel": "Gravel"}


def name_of(terrain: Terrain, stage: Stage) -> str:
    line = stage.points[stage.gate_points[0] : stage.gate_points[-1] : 25]
    x, y, heights = line.real, line.imag, stage.profile
    rise = (heights[-1] - heights[0]) / stage.length
    woods = terrain.land.cover(x, y, *terrain.land.height_and_slope(x, y, natural=True), 16.0).woods
    if stage.course.laps > 1 or is_loop(stage.points):
        kind = CIRCUIT
    elif abs(rise) > _STEEP:
        kind = CLIMB if rise > 0 else DESCENT
    else:
        kind = SPRINT if terrain.land.has_solids and woods.mean() > 0.3 else "dash"
    return f"{_place(terrain, line) or _setting(terrain, line)} {kind}"


def _place(terrain: Terrain, line: Points) -> str:
    middle = complex(line[len(line) // 2])
    if isinstance(terrain.maker, Countryside):
        return terrain.maker.name_near(middle)
    if isinstance(terrain, PerlinTerrain) and terrain.landscape != "dunes":
        return made_up_name(Random(f"{terrain.seed:x}/{middle.real // _PARISH}/{middle.imag // _PARISH}"))
    gaps = [abs(complex(label.x, label.y) - line).min() for label in terrain.labels]
    if gaps and min(gaps) < _NEAR:
        return plain_text(terrain.labels[int(np.argmin(gaps))].name, 30)
    return plain_text(terrain.land.road_name(middle.real, middle.imag), 30)


def _setting(terrain: Terrain, line: Points) -> str:
    """What stands out about the country that it runs through."""
    around = line[:, None] + 60 * np.array([1, 1j, -1, -1j])
    surfaces, counts = np.unique(terrain.surface(line.real, line.imag), return_counts=True)
    above = float(
        (terrain.height(line.real, line.imag)[:, None] - terrain.height(around.real, around.imag)).mean()
    )
    if (terrain.water_depth(around.real, around.imag) > 0).any(axis=1).mean() > 0.2:
        return "Lakeside"
    if abs(above) > 1.0:
        return "Ridge" if above > 0 else "Valley"
    bends = abs(np.angle(np.diff(line[1:]) / np.diff(line[:-1]))).mean()
    return _ON.get(str(surfaces[counts.argmax()]), "Winding" if bends > 0.2 else "Meadow")
