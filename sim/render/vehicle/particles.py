"""What the wheels throw up: puffs that drift, and bits that fly and fall. Both come from the trail."""

from functools import lru_cache

import numpy as np

from sim.arrays import Floats
from sim.render.vehicle.trail import EAST, NUMBER, PRESSED, SLIDE, SPEED, SURFACE, TIME, Trail
from sim.terrain.ground import Terrain
from sim.terrain.scenery.biomes import PAVING_COLOURS, Biome
from sim.terrain.scenery.surfaces import GRASS, SURFACES, WATER

_LONGEST_LIFE = 1.5  # s
_SLOWEST = 1.5  # m/s; a slower wheel throws up nothing
_WIND = np.array([1.1, 0.3, 0.75])  # m/s
_FALL = 4.9  # m/s², half of gravity
_BITS = 14  # from each print, shared between the two rear wheels
_HASH = np.array([12.9898, 78.233, 37.719, 53.173, 24.631])  # the sines of their multiples look random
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
_DENSITY, _SIZE, _LIFE, _SHARE, _RADIUS, _KICK = range(6)
_PUFF_COLOUR, _BIT_COLOUR = slice(6, 9), slice(9, 12)


@lru_cache(maxsize=4)
def _table(biome: Biome, plain: bool) -> Floats:
    """A row for each surface: its `_THROWN`, and the colours of its puffs and bits in linear units."""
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
    table = np.hstack(
        [[_THROWN[name] for name in SURFACES], puffs**2 * 0.75 + 0.2, bits**2 * brightness[:, None]]
    )
    if plain:
        table[:WATER, _SHARE] = table[GRASS, _DENSITY] = 0.0
    return table


def thrown_up(trail: Trail, terrain: Terrain, time: float) -> tuple[Floats, Floats]:
    """Puffs and bits, as rows of x, y, z, radius, red, green, blue and opacity."""
    times = trail.prints[:, TIME]
    (young,) = np.nonzero(
        (times > time - _LONGEST_LIFE) & (times <= time) & (trail.prints[:, SPEED] > _SLOWEST)
    )
    prints, land = trail.prints[young], terrain.land
    if land.plain and not (land.biome.sandy or prints[:, SLIDE].any()):
        return np.zeros((0, 8)), np.zeros((0, 8))
    edges = trail.lay_on(terrain)[young, :2]
    wheels = (edges[:, :, 0] + edges[:, :, 1]) / 2
    looks = _table(land.biome, land.plain)[wheels[..., SURFACE].astype(np.intp)]
    in_turn = np.arange(len(prints)), prints[:, NUMBER].astype(np.intp) % 2
    return _puffs(prints, wheels[in_turn], looks[in_turn], time), _bits(prints, wheels, looks, time)


def _puffs(prints: Floats, wheels: Floats, looks: Floats, time: float) -> Floats:
    """One from each print."""
    age, chance = time - prints[:, TIME], np.sin(prints[:, NUMBER, None] * _HASH[:3])
    centres = wheels[:, :3] + (0, 0, 0.15) + (_WIND + 0.55 * chance) * age[:, None]
    radii = (0.32 + 1.15 * age**0.75) * (1 + 0.2 * chance[:, 0]) * looks[:, _SIZE]
    vigour = np.minimum(prints[:, SPEED] / 9, 1.0) * wheels[:, PRESSED]
    left = np.minimum(age / 0.06, 1.0) * np.maximum(1 - age / looks[:, _LIFE], 0.0) ** 2
    density = np.minimum(looks[:, _DENSITY] + 0.35 * prints[:, SLIDE], 0.9) * vigour * left
    return np.column_stack([centres, radii, looks[:, _PUFF_COLOUR], density])[density > 0.01]


def _bits(prints: Floats, wheels: Floats, looks: Floats, time: float) -> Floats:
    """Each leaves the wheel upwards, with some of the vehicle's speed, and is gone when it lands."""
    vigour = np.minimum(prints[:, SPEED] / 12, 1.0) + 0.5 * prints[:, SLIDE]
    seeds = prints[:, NUMBER, None] * _BITS + np.arange(_BITS)
    shares = np.tile(looks[..., _SHARE] * wheels[..., PRESSED], _BITS // 2) * np.sqrt(vigour)[:, None]
    rows, bits = np.nonzero(seeds * 0.618034 % 1 < shares)
    prints, wheels, looks = prints[rows], wheels[rows, bits % 2], looks[rows, bits % 2]
    age, chance = time - prints[:, TIME], np.sin(seeds[rows, bits, None] * _HASH) * 4375.85 % 2 - 1

    kick = looks[:, _KICK] * (1.2 + 1.5 * vigour[rows])
    rise = (kick * (0.9 + 0.55 * chance[:, 2]) - _FALL * age) * age
    carried = prints[:, EAST:] * (0.45 * prints[:, SPEED, None])
    places = (
        wheels[:, :2]
        + (carried * (1 + 0.3 * chance[:, 3:4]) + 0.35 * kick[:, None] * chance[:, :2]) * age[:, None]
    )
    radii = looks[:, _RADIUS] * (0.28 + 0.72 * chance[:, 4] ** 4)  # much grit, and few clods
    colours = looks[:, _BIT_COLOUR] * (1 + 0.25 * chance[:, 1:2])
    opacity = np.minimum(rise / 0.08, 1.0)
    return np.column_stack([places, wheels[:, 2] + rise, radii, colours, opacity])[rise > 0]
