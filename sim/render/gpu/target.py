"""Where a frame is drawn: in a framebuffer of our own, with or without multisampling, or in the window."""

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError
from sim.render.gpu.api import GL, integer, pointer
from sim.render.gpu.objects import new_object


class Target:
    """Samples are never resolved into the window, since before OpenGL 4.4 the two formats must match."""

    def __init__(self, samples: int, offscreen: bool) -> None:
        self.size = (0, 0)
        self.offscreen = offscreen
        """Set it for a frame whose pixels are wanted. Those of a covered or hidden window are undefined."""
        samples = min(samples, integer(GL.glGetIntegerv, GL.GL_MAX_SAMPLES))
        self._own, self._multisampled = _Framebuffer(0), _Framebuffer(samples) if samples > 1 else None
        self._scene = self._picture = 0  # the framebuffers in use; 0 is the window's

    def begin(self, size: tuple[int, int]) -> None:
        """Direct drawing to the scene's framebuffer. Where memory is short, it is not multisampled."""
        self.size, self._picture = size, 0
        if self.offscreen or self._multisampled:
            if not self._own.resize(size):
                raise out_of_memory(size)
            self._picture = self._own.id
        smooth = self._multisampled
        self._scene = smooth.id if smooth and smooth.resize(size) else self._picture
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._scene)
        GL.glViewport(0, 0, *size)

    def resolve(self) -> None:
        """Finish the scene. Later drawing goes straight onto the picture."""
        self._copy(self._scene, self._picture)

    def show(self) -> None:
        """Put the picture in the window, unless it was drawn there."""
        self._copy(self._picture, 0)

    def pixels(self) -> NDArray[np.uint8]:
        """The picture as RGB rows from the top."""
        assert self._picture, "it was not drawn offscreen"
        width, height = self.size
        rgba = np.empty((height, width, 4), np.uint8)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pointer(rgba))
        return np.ascontiguousarray(rgba[::-1, :, :3])

    def _copy(self, source: int, destination: int) -> None:
        if source != destination:
            GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source)
            GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, destination)
            GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *self.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._picture)


def is_complete() -> bool:
    """Whether the framebuffer that is bound can be drawn in. If not, drawing would silently do nothing."""
    return bool(GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) == GL.GL_FRAMEBUFFER_COMPLETE)


def out_of_memory(size: tuple[int, int]) -> InputError:
    return InputError(
        f"the graphics driver has no memory for a picture of {size[0]}x{size[1]}: "
        "choose a smaller size, or the fast quality"
    )


class _Framebuffer:
    def __init__(self, samples: int) -> None:
        self.id, self._samples = new_object("Framebuffers"), samples
        self._colour, self._depth = new_object("Renderbuffers"), new_object("Renderbuffers")
        self._size, self._fits = (0, 0), False

    def resize(self, size: tuple[int, int]) -> bool:
        """Returns whether there was room."""
        if size != self._size:
            self._size, self._fits = size, self._allocate(size)
            if not self._fits:
                self._allocate((1, 1))  # free the part that did fit
                GL.glGetError()  # it is dealt with
        return self._fits

    def _allocate(self, size: tuple[int, int]) -> bool:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)
        for buffer, storage, attachment in (
            (self._colour, GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0),
            (self._depth, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT),
        ):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
            GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, self._samples, storage, *size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)
        # Storage that is refused may leave the old in place.
        sides = GL.GL_RENDERBUFFER_WIDTH, GL.GL_RENDERBUFFER_HEIGHT
        got = tuple(integer(GL.glGetRenderbufferParameteriv, GL.GL_RENDERBUFFER, side) for side in sides)
        return got == tuple(size) and is_complete()
