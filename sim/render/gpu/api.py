"""OpenGL 3.3's functions and constants as `GL`, with the arguments that they have in C.

These are PyOpenGL's raw bindings. Its wrappers, `OpenGL.GL`, would take twice as long to import, and
look at each array in every call.
"""

import ctypes
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from numpy.typing import NDArray

GL: Any = SimpleNamespace()
for _version in ("1_0", "1_1", "1_2", "1_3", "1_4", "1_5", "2_0", "3_0", "3_1", "3_3"):  # none of 2.1 or 3.2
    vars(GL).update(vars(import_module(f"OpenGL.raw.GL.VERSION.GL_{_version}")))


def pointer(data: NDArray[Any]) -> ctypes.c_void_p:
    """The caller keeps the array for as long as the call."""
    return ctypes.c_void_p(data.ctypes.data)


def integer(function: Callable[..., None], *arguments: int) -> int:
    """What a function such as glGetIntegerv writes to its last argument."""
    function(*arguments, result := (ctypes.c_int * 1)())
    return int(result[0])


def string(name: int) -> str:
    """glGetString's."""
    return (ctypes.cast(GL.glGetString(name), ctypes.c_char_p).value or b"").decode(errors="replace")
