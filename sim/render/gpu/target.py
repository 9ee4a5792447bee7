"""Where a frame is drawn: the window, or a hidden framebuffer, with or without multisampling."""

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from sim.render.gpu.objects import new_object


class Target:
    def __init__(self, samples: int, offscreen: bool) -> None:
        self.size = (0, 0)
        self._samples = min(samples, int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES)))
        self._shown = _Framebuffer(0) if offscreen else None
        self._multisampled = _Framebuffer(self._samples) if self._samples > 1 else None

    def begin(self, size: tuple[int, int]) -> None:
        """Direct drawing to the scene's framebuffer."""
        if size != self.size:
            self.size = size
            for framebuffer in filter(None, (self._shown, self._multisampled)):
                framebuffer.resize(size)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, _id(self._multisampled or self._shown))
        GL.glViewport(0, 0, *size)

    def resolve(self) -> None:
        """Finish the scene. Later drawing goes straight onto the picture."""
        if self._multisampled:
            GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, _id(self._shown))
            GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *self.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, _id(self._shown))

    def show(self) -> None:
        """Copy a hidden picture into the window."""
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, 0)
        GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *self.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, _id(self._shown))

    def pixels(self) -> NDArray[np.uint8]:
        """The picture as RGB rows from the top."""
        width, height = self.size
        rgba = np.empty((height, width, 4), np.uint8)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, rgba)
        return np.ascontiguousarray(rgba[::-1, :, :3])


class _Framebuffer:
    def __init__(self, samples: int) -> None:
        self.id, self._samples = new_object("Framebuffers"), samples
        self._colour, self._depth = new_object("Renderbuffers"), new_object("Renderbuffers")

    def resize(self, size: tuple[int, int]) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)
        for buffer, storage, attachment in (
            (self._colour, GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0),
            (self._depth, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT),
        ):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
            GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, self._samples, storage, *size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)


def _id(framebuffer: _Framebuffer | None) -> int:
    return framebuffer.id if framebuffer else 0
