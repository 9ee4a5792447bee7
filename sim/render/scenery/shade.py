"""The shadows of trees and buildings, painted once for each chunk into a texture that wraps around.

Reading it at the ground's vertices costs a software rasteriser almost nothing; a shadow map would not.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints, gather, which
from sim.render.gpu.api import GL
from sim.render.gpu.gl import Texture
from sim.render.scenery.rows import CROWN_FOOT, CROWN_RADIUS, HEIGHT, KIND, RADIUS
from sim.terrain.features.feature import rows_of
from sim.terrain.scenery.land import Land

SIDE = 512  # texels of 1 m, as in canopy_shade.glsl
REACH = 130.0  # m, at which that shader has faded the shadows out
CHUNK = 32
LONGEST = 42.0  # m from a tree to the end of its shadow
_LOWEST_SUN = 0.5  # rise per metre; a lower sun casts no longer shadows, which keeps glades bright
_DARKEST = np.array([0.8, 0.26], np.float32)[:, None, None]  # shares of sunlight and skylight that trees take


class ShadeMap:
    def __init__(self) -> None:
        self._texture = Texture("canopyShadeMap", "colour", (SIDE, SIDE))
        self._texture.configure(WRAP_S=GL.GL_REPEAT, WRAP_T=GL.GL_REPEAT)
        self.clear()

    def clear(self) -> None:
        self._texture.write(np.zeros((SIDE, SIDE, 4), np.uint8))
        self.sun_taken = np.zeros((0, 0), np.uint8)
        """A copy of the texture's first channel. It is empty until something is painted."""

    def paint(self, solids: Floats, land: Land, sun: Floats, a: Ints, b: Ints) -> list[NDArray[Any]]:
        """Paint the chunks at CHUNK * (a, b), from the rows of all that stands near them."""
        patches, painted = _patches(solids, sun), []
        x, y, across, along = patches[:4]
        if not self.sun_taken.size:
            self.sun_taken = np.zeros((SIDE, SIDE), np.uint8)
        for west, south in zip((a * CHUNK).tolist(), (b * CHUNK).tolist(), strict=True):
            reach = CHUNK / 2 + np.maximum(across, along)
            near = (abs(x - west - CHUNK / 2) < reach) & (abs(y - south - CHUNK / 2) < reach)
            painted.append(_texels(patches[:, near], _wall_shade(land, sun, west, south), west, south))
            self._texture.write(painted[-1], west % SIDE, south % SIDE)
            self.sun_taken[south % SIDE :, west % SIDE :][:CHUNK, :CHUNK] = painted[-1][..., 0]
        return painted


def sunlight_at(painted: Mapping[tuple[int, int], NDArray[Any]], x: float, y: float) -> float:
    """As the shader finds it: between the four nearest texels of the painted chunks."""
    (i, u), (j, v) = divmod(x - 0.5, 1), divmod(y - 0.5, 1)
    taken = 0.0
    for column, east in ((int(i), 1 - u), (int(i) + 1, u)):
        for line, north in ((int(j), 1 - v), (int(j) + 1, v)):
            if (texels := painted.get((column // CHUNK, line // CHUNK))) is not None:
                taken += east * north * int(texels[line % CHUNK, column % CHUNK, 0])
    return 1 - taken / 255


def _patches(solids: Floats, sun: Floats) -> Floats:
    """Bell-shaped patches of shade: rows of x, y, reach east, reach north, and the sun and sky taken."""
    kind, height = solids[:, KIND].astype(np.int64), solids[:, HEIGHT]
    radius = np.maximum(CROWN_RADIUS[kind] * height, solids[:, RADIUS])
    level = np.hypot(*sun[:2])
    fall = -sun[:2, None] / max(sun[2], _LOWEST_SUN * level)  # from a point 1 m up to its shadow
    foot = 0.6 * CROWN_FOOT[kind]  # a little low, to join the shadow to its trunk
    middle = solids[:, :2].T + fall * (0.5 + 0.5 * foot) * height * 0.92
    reach = 1.15 * np.hypot(radius, fall * (0.5 - 0.5 * foot) * height) + 0.5
    ones = np.ones_like(radius)
    cast = [*middle, *reach, ones, 0 * ones]
    beneath = [*solids[:, :2].T, 1.5 * radius + 1, 1.5 * radius + 1, 0 * ones, 0.4 * ones]
    return np.hstack([cast, beneath])


def _wall_shade(land: Land, sun: Floats, west: int, south: int) -> Floats | float:
    """The shares of sun and sky that walls take from a chunk's texels, as if its ground were level."""
    fall = -complex(*sun[:2]) / max(sun[2], _LOWEST_SUN * np.hypot(*sun[:2]))
    middle = complex(west, south) + CHUNK * (0.5 + 0.5j)
    _, walls = land.walls_near(np.array([middle - 6 * fall / abs(fall)]), CHUNK)
    if not len(walls.top):
        return 0.0
    feet = land.ground.height(walls.start.real, walls.start.imag)
    shadow = fall * np.clip(0.8 * (walls.top - feet), 0.1, LONGEST / 2)  # the eaves are lower than the ridge
    swept = rows_of(np.array([walls.start, walls.end, walls.start + shadow, walls.end + shadow]) - middle)
    near = which((np.maximum(swept.min(axis=0), -swept.max(axis=0)) < CHUNK / 2 + 2.5).all(axis=1))
    if not len(near):
        return 0.0
    steps, walls, shadow = np.arange(CHUNK) + 0.5, gather(walls, near), shadow[near].astype(np.complex64)
    texels, along = (
        complex(west, south) + steps + 1j * steps[:, None],
        (walls.end - walls.start).astype(np.complex64),
    )
    local = (texels[..., None] - walls.start).astype(np.complex64) * (abs(along) / along)
    beside = np.maximum(abs(local.real - abs(along) / 2) - abs(along) / 2, 0)
    sky = (1 - np.hypot(beside, local.imag) / np.minimum(abs(shadow), 2.5)).max(axis=-1)
    # Each wall sweeps a parallelogram. Slide each texel back along the shadow, on to the wall's line.
    shadow = shadow / along * abs(along)
    share = local.imag / np.where(abs(shadow.imag) < 1e-3, 1e-3, shadow.imag)
    on_wall = local.real - share * shadow.real
    sideways = np.minimum(on_wall, abs(along) - on_wall) * abs(shadow.imag) / abs(shadow)
    inside = np.minimum(sideways + 0.3, np.minimum(share, 1 - share) * abs(shadow) + 0.5)
    return np.array([(inside + 0.4).max(axis=-1), sky]).clip(0, 1)


def _texels(patches: Floats, walls: Floats | float, west: int, south: int) -> NDArray[np.uint8]:
    """A bell is a curve east times a curve north, so the sum of them all is one product of matrices."""
    x, y, east_reach, north_reach, *taken = patches
    steps = np.arange(CHUNK)[:, None] + 0.5
    east, north = (
        np.maximum(1 - ((steps + first - middle) / reach) ** 2, 0).astype(np.float32) ** 2
        for first, middle, reach in ((west, x, east_reach), (south, y, north_reach))
    )
    cover = np.einsum("kjn,in->kji", north * np.array(taken, np.float32)[:, None], east)
    cover[0] = 3 * cover[0] - 0.35  # sunlight has a sharper edge
    texels = np.zeros((CHUNK, CHUNK, 4), np.uint8)
    texels[..., :2] = (255 * _DARKEST * np.maximum(cover, walls).clip(0, 1)).transpose(1, 2, 0)
    return texels
