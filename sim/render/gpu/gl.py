"""What the passes use of OpenGL 3.3: the wrappers of its objects, and switches for its state."""

from collections.abc import Iterator
from contextlib import contextmanager

from sim.render.gpu.api import GL, integer, string
from sim.render.gpu.buffers import VertexArray as VertexArray
from sim.render.gpu.objects import new_object as new_object
from sim.render.gpu.objects import release_all as release_all
from sim.render.gpu.program import Program as Program
from sim.render.gpu.program import UniformBlock as UniformBlock
from sim.render.gpu.texture import Texture as Texture


class enabled:
    """A class, since a frame enters some thirty of these, and a generator takes twice as long."""

    def __init__(self, capability: int, when: bool = True) -> None:
        self._capability, self._when = capability, when

    def __enter__(self) -> None:
        if self._when:
            GL.glEnable(self._capability)

    def __exit__(self, *_: object) -> None:
        GL.glDisable(self._capability)


@contextmanager
def depth_kept(when: bool = True) -> Iterator[None]:
    GL.glDepthMask(not when)
    yield
    GL.glDepthMask(True)


@contextmanager
def translucent() -> Iterator[None]:
    """Blend what is drawn, and leave the depth as it is."""
    with depth_kept(), enabled(GL.GL_BLEND):
        yield


@contextmanager
def premultiplied(when: bool = True) -> Iterator[None]:
    """Blend colours that are already multiplied by their opacity."""
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
    with enabled(GL.GL_BLEND, when):
        yield
    blend_by_opacity()


def blend_by_opacity() -> None:
    GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)


def renderer_name() -> str:
    return string(GL.GL_RENDERER)


def largest_picture() -> int:
    """Pixels a side."""
    return integer(GL.glGetIntegerv, GL.GL_MAX_RENDERBUFFER_SIZE)


def flush() -> None:
    """Let the driver start on what is drawn so far, while Python prepares the rest."""
    GL.glFlush()


def finish() -> None:
    GL.glFinish()
