"""Making OpenGL objects, and deleting them all at once."""

import ctypes
from collections.abc import Callable
from functools import partial

from sim.render.gpu.api import GL

_made: list[Callable[[], None]] = []  # what deletes each object


def new_object(kind: str) -> int:
    """A name from glGenBuffers or its like, where `kind` is "Buffers". `release_all` deletes it."""
    getattr(GL, f"glGen{kind}")(1, names := (ctypes.c_uint * 1)())
    _made.append(partial(getattr(GL, f"glDelete{kind}"), 1, names))
    return int(names[0])


def new_program() -> int:
    name = int(GL.glCreateProgram())
    _made.append(partial(_delete_program, name))
    return name


def release_all() -> None:
    """Delete every object made so far, before a new renderer takes over the context."""
    while _made:
        _made.pop()()


def _delete_program(name: int) -> None:
    if GL.glIsProgram(name):  # or else it went with an earlier context
        GL.glDeleteProgram(name)
