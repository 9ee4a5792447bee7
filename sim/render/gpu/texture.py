"""Textures, each on the unit of its sampler."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats
from sim.render.gpu.api import GL, pointer
from sim.render.gpu.objects import new_object

# Each sampler in the shaders has a texture unit to itself, so nothing is rebound between passes.
_SAMPLERS = (
    "grain",
    "shadowMap",
    "joints",
    "rivalJoints",
    "labels",
    "atlas",
    "map",
    "sceneryShadowMap",
    "mirror",
    "overview",
    "skyline",
    "canopyShadeMap",
)
TEXTURE_UNITS = {sampler: unit for unit, sampler in enumerate(_SAMPLERS)}


class Texture:
    """A 2D texture on the unit of its sampler. `kind` is "colour", "float" or "depth"."""

    def __init__(self, sampler: str, kind: str, size: tuple[int, int], smooth: bool = True) -> None:
        self.id, self._unit = new_object("Textures"), TEXTURE_UNITS[sampler]
        self._storage, self._channels, self._type = {
            "colour": (GL.GL_RGBA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE),
            "float": (GL.GL_RGBA32F, GL.GL_RGBA, GL.GL_FLOAT),
            "depth": (GL.GL_DEPTH_COMPONENT32F, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT),
        }[kind]
        self.resize(size)
        filtering = GL.GL_LINEAR if smooth else GL.GL_NEAREST
        self.configure(MIN_FILTER=filtering, MAG_FILTER=filtering)
        self.configure(WRAP_S=GL.GL_CLAMP_TO_EDGE, WRAP_T=GL.GL_CLAMP_TO_EDGE)

    def resize(self, size: tuple[int, int]) -> None:
        self._bind()
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, self._storage, *size, 0, self._channels, self._type, None)

    def configure(self, **parameters: int) -> None:
        self._bind()
        for name, value in parameters.items():
            GL.glTexParameteri(GL.GL_TEXTURE_2D, getattr(GL, f"GL_TEXTURE_{name}"), value)

    def repeat_with_mipmaps(self, texels: NDArray[np.uint8], blend_levels: bool) -> None:
        """Fill it. Blending two levels hides their seam, at twice the cost on a software rasteriser."""
        shrinking = GL.GL_LINEAR_MIPMAP_LINEAR if blend_levels else GL.GL_LINEAR_MIPMAP_NEAREST
        last = min((side & -side).bit_length() for side in texels.shape[:2]) - 1  # for as long as both halve
        self.configure(WRAP_S=GL.GL_REPEAT, WRAP_T=GL.GL_REPEAT, MIN_FILTER=shrinking, MAX_LEVEL=last)
        # For glGenerateMipmap a software rasteriser would compile shaders, which takes a tenth of a second.
        means: Floats = texels.astype(np.float32)
        form = self._channels, self._type
        for level in range(last + 1):
            if level:
                means = (means[::2, ::2] + means[1::2, ::2] + means[::2, 1::2] + means[1::2, 1::2]) / 4
            rounded, size = (means + 0.5).astype(np.uint8), means.shape[1::-1]
            GL.glTexImage2D(GL.GL_TEXTURE_2D, level, self._storage, *size, 0, *form, pointer(rounded))

    def write(self, texels: NDArray[Any], x: int = 0, y: int = 0) -> None:
        texels = np.ascontiguousarray(texels, np.uint8 if self._type == GL.GL_UNSIGNED_BYTE else np.float32)
        (rows, columns, _), form = texels.shape, (self._channels, self._type)
        self._bind()
        GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, x, y, columns, rows, *form, pointer(texels))

    def copy_framebuffer(self, size: tuple[int, int]) -> None:
        self._bind()
        GL.glCopyTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, 0, 0, *size)

    def _bind(self) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + self._unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.id)
