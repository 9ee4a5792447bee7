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

_SIDES = 2.0, 2.0, 7.0  # of the vehicle's map, in its radii; the last is down the sunbeam
_SCENERY_TEXELS = 2048
_SCENERY_REACH, _SCENERY_SLACK = 160.0, 10.0  # m: each way from the middle; before that follows the vehicle
SCENERY_SHADOW_REACH = _SCENERY_REACH - _SCENERY_SLACK


class ShadowMap:
    """It is drawn in a buffer, and copied to the texture that the shaders read.

    Each time that a shader takes up a texture that was drawn in, a software rasteriser finishes all its work.
    """

    def __init__(self, sampler: str, texels: int) -> None:
        self.texels = texels  # a side
        self._texture = Texture(sampler, "depth", (texels, texels))
        self._texture.configure(COMPARE_MODE=GL.GL_COMPARE_REF_TO_TEXTURE, COMPARE_FUNC=GL.GL_LEQUAL)
        self._framebuffer = new_object("Framebuffers")
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, depth := new_object("Renderbuffers"))
        GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_DEPTH_COMPONENT32F, texels, texels)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_RENDERBUFFER, depth)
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
        self._texture.copy_framebuffer((self.texels, self.texels))


def shadow_box(corners: Floats, sun_axes: Floats, margin: float) -> tuple[Floats, Floats]:
    """For a box's eight corners: the matrix into a map's unit cube, and six planes around the shadow."""
    right, up, (x, y, z) = sun_axes.tolist()
    axes, lit = (right, up, (-x, -y, -z)), (sun_axes @ corners.T).tolist()
    lit[2] = [-each for each in lit[2]]  # away from the sun
    # The map keeps its size as the vehicle turns, or the shadow's edge would crawl.
    radius = math.dist(*corners[::7].tolist()) / 2 + 0.2
    rows, planes = [], []
    for (a, b, c), along, side in zip(axes, lit, _SIDES, strict=True):
        low, high, size = min(along) - margin, max(along) + margin, side * radius
        first = (low + high) / 2 - radius
        rows.append((a / size, b / size, c / size, -first / size))
        planes += [(a, b, c, -low), (-a, -b, -c, first + size if along is lit[2] else high)]
    return np.array([*rows, (0, 0, 0, 1)]), np.array(planes, np.float32)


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
