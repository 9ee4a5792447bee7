"""Shadow maps: the depth of things as the sun sees them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from sim.arrays import Floats
from sim.render.camera.view import View, orthographic
from sim.render.daylight import Daylight
from sim.render.gpu.api import GL
from sim.render.gpu.gl import Texture
from sim.render.gpu.objects import new_object
from sim.render.gpu.target import is_complete, out_of_memory
from sim.terrain.ground import Terrain
from sim.terrain.watch import GroundWatch

_SIDES = np.array([2.0, 2.0, 7.0])  # of the vehicle's map, in its radii; the last is down the sunbeam
_SCENERY_TEXELS = 2048
_SCENERY_REACH, _SCENERY_SLACK = 160.0, 10.0  # m: each way from the middle; before that follows the vehicle
SCENERY_SHADOW_REACH = _SCENERY_REACH - _SCENERY_SLACK


class ShadowMap:
    def __init__(self, sampler: str, texels: int) -> None:
        self.texels = texels  # a side
        depth = Texture(sampler, "depth", (texels, texels))
        depth.configure(COMPARE_MODE=GL.GL_COMPARE_REF_TO_TEXTURE, COMPARE_FUNC=GL.GL_LEQUAL)
        self._framebuffer = new_object("Framebuffers")
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_TEXTURE_2D, depth.id, 0)
        GL.glDrawBuffer(GL.GL_NONE)
        GL.glReadBuffer(GL.GL_NONE)
        if not is_complete():
            raise out_of_memory((texels, texels))

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Empty the map, and direct drawing to it."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glViewport(0, 0, self.texels, self.texels)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        yield


def shadow_box(corners: Floats, sun_axes: Floats, margin: float) -> tuple[Floats, Floats]:
    """For a box's eight corners: the matrix into a map's unit cube, and six planes around the shadow."""
    axes = sun_axes * [[1], [1], [-1]]  # right, up and away from the sun
    lit = corners @ axes.T
    low, high = lit.min(axis=0) - margin, lit.max(axis=0) + margin
    # The map keeps its size as the vehicle turns, or the shadow's edge would crawl.
    radius = float(np.linalg.norm(corners[-1] - corners[0])) / 2 + 0.2
    sides, corner = radius * _SIDES, (low + high) / 2 - radius
    high[2] = corner[2] + sides[2]
    matrix, planes = np.eye(4), np.empty((6, 4))
    matrix[:3, :3], matrix[:3, 3] = axes / sides[:, None], -corner / sides
    planes[:3, :3], planes[:3, 3], planes[3:, :3], planes[3:, 3] = axes, -low, -axes, high
    return matrix, planes


class SceneryShadows:
    """A wide map for trees and boulders. They stand still, so it is redrawn only every few metres."""

    def __init__(self) -> None:
        self.map = ShadowMap("sceneryShadowMap", _SCENERY_TEXELS)
        self._watch = GroundWatch()
        self._middle = np.full(3, np.inf)  # in the world

    def follow(self, terrain: Terrain, origin: Floats, daylight: Daylight, bare: bool) -> tuple[View, bool]:
        """The sun's view, and whether the map must be redrawn: it has moved, or what it shows has changed."""
        sun_axes, changed = daylight.sun_axes, self._watch.catch_up(terrain, daylight, bare)
        stale = bool(changed) or math.dist(origin, self._middle) > _SCENERY_SLACK
        if stale:  # it moves by whole texels, so the shadows' edges stay as they were
            texel = 2 * _SCENERY_REACH / _SCENERY_TEXELS
            self._middle = np.round(sun_axes @ origin / texel) * texel @ sun_axes
        eye = self._middle - origin + 2 * _SCENERY_REACH * sun_axes[2]
        projection = orthographic(_SCENERY_REACH, 1.0, 4 * _SCENERY_REACH)
        return View(origin, eye, sun_axes, projection, (_SCENERY_TEXELS, _SCENERY_TEXELS)), stale
