"""What the water mirrors: a second picture of the scene in `high`, and only the hills' outline in `fast`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from sim.arrays import Floats
from sim.render.camera.view import View
from sim.render.gpu.api import GL
from sim.render.gpu.gl import Texture
from sim.render.gpu.objects import new_object
from sim.render.gpu.target import is_complete, out_of_memory
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.relief import HEIGHT, MARGINS, SUNLIGHT, WOODS
from sim.terrain.watch import GroundWatch

_OUTLINE_REACH = 1000.0  # m each way, at least
_TREE_HEIGHT = 11.0  # m that woods add to the outline


def mirrored(view: View, level: float) -> View | None:
    """The view from the eye's own reflection, which shows only what is above the water's level.

    It is upright, so the picture is the reflection upside down. None where the water mirrors only sky.
    """
    surface = level - view.origin[2]
    if view.orthographic or view.eye[2] < surface + 0.05:
        return None
    axes = view.axes * (1, 1, -1) * [[1], [-1], [1]]
    eye = view.eye * (1, 1, -1) + (0, 0, 2 * surface)
    # The water's surface is made the near plane: depth grows with the height above it, over the distance.
    projection = view.projection.copy()
    projection[2] = 0.5 * np.append(axes[:, 2], eye[2] - surface) - projection[3]
    width, height = view.size  # ripples blur the picture, so it needs few pixels
    return replace(view, eye=eye, axes=axes, projection=projection, size=(width // 2 + 1, height // 2 + 1))


class Mirror:
    """The picture that `high` water reflects."""

    def __init__(self) -> None:
        self._size = (1, 1)
        self._picture, self._depth = Texture("mirror", "colour", self._size), new_object("Renderbuffers")
        self._framebuffer = new_object("Framebuffers")

    @contextmanager
    def recording(self, size: tuple[int, int]) -> Iterator[None]:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        if size != self._size:
            self._picture.resize(size)
            GL.glFramebufferTexture2D(
                GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_TEXTURE_2D, self._picture.id, 0
            )
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self._depth)
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_DEPTH_COMPONENT24, *size)
            GL.glFramebufferRenderbuffer(
                GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_RENDERBUFFER, self._depth
            )
            if not is_complete():
                raise out_of_memory(size)
            self._size = size
        GL.glViewport(0, 0, *size)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        yield


class SkylineMap:
    """One coarse level as a texture, in which `fast` water looks along each vertex's reflected ray."""

    def __init__(self, cells: int) -> None:
        self._texture = Texture("skyline", "float", (cells + 1, cells + 1))
        self._watch = GroundWatch()

    def follow(self, clipmap: Clipmap, origin: Floats) -> tuple[float, float, float, float]:
        """Returns the origin's place in the texture, and the texture's units a metre."""
        level = next(each for each in clipmap.levels if each.step * each.cells / 2 >= _OUTLINE_REACH)
        if self._watch.catch_up(clipmap.terrain, clipmap.daylight, level.west, level.south):
            rock = MARGINS + 2
            texels = level.vertices[:, :, 0][..., [HEIGHT, WOODS, SUNLIGHT, rock]]
            texels[..., 0] += _TREE_HEIGHT * clipmap.terrain.land.biome.thickness * texels[..., 1]
            self._texture.write(texels)
        u, v = (origin[:2] / level.step - (level.west, level.south) + 0.5) / (level.cells + 1)
        return u, v, 1 / (level.step * (level.cells + 1)), 0.0
