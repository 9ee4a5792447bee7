"""Getting an OpenGL 3.3 context from SDL, in a window or with no display at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sim.app.platform.display import Display, fitted, open_display
from sim.app.sdl import pygame
from sim.errors import InputError

HIDDEN_SIZE = 16, 16  # of the window that a headless context needs, and never draws in
_INVISIBLE_DRIVERS = ("offscreen", "dummy")
_X11_OR_WAYLAND = sys.platform not in ("win32", "darwin")
_NO_DISPLAY = "there is no display to open a window on. Run this on a desktop, or add --headless"
_NO_OPENGL = (
    "OpenGL 3.3 is not available ({}). Update the graphics driver; on Linux, Mesa draws without a GPU "
    "(apt install libgl1 libegl1 libgl1-mesa-dri)"
)


def open_context(size: tuple[int, int], headless: bool, vsync: bool, fit: bool) -> Display:
    """Call before importing OpenGL, which must be told how SDL made the context.

    With `fit`, the size is adapted to the desktop.
    """
    _start_video(headless)
    size = HIDDEN_SIZE if headless else fitted(size) if fit else size
    with asking_for_opengl():
        return open_display(size, headless, vsync and not headless)


@contextmanager
def asking_for_opengl() -> Iterator[None]:
    """Round the making of a context."""
    settings = {
        pygame.GL_CONTEXT_MAJOR_VERSION: 3,
        pygame.GL_CONTEXT_MINOR_VERSION: 3,
        pygame.GL_CONTEXT_PROFILE_MASK: pygame.GL_CONTEXT_PROFILE_CORE,
        pygame.GL_CONTEXT_FLAGS: pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG,  # macOS insists
        pygame.GL_DEPTH_SIZE: 24,
        # SDL's own wish is for 3, 3 and 2 bits, and a driver may then give a 16-bit picture.
        **dict.fromkeys((pygame.GL_RED_SIZE, pygame.GL_GREEN_SIZE, pygame.GL_BLUE_SIZE), 8),
    }
    for setting, value in settings.items():
        pygame.display.gl_set_attribute(setting, value)
    try:
        yield
        _import_opengl()
    except (pygame.error, ImportError, AttributeError, OSError) as error:  # PyOpenGL's, for a missing library
        raise InputError(_NO_OPENGL.format(error)) from None


def _start_video(headless: bool) -> None:
    if headless and _X11_OR_WAYLAND:
        os.environ["SDL_VIDEODRIVER"] = "offscreen"
    asked_for = os.environ.get("SDL_VIDEODRIVER")
    if _X11_OR_WAYLAND and not (asked_for or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError(_NO_DISPLAY)
    try:
        pygame.display.init()
    except pygame.error as error:
        raise InputError(f"{_NO_DISPLAY} ({error})") from None
    if pygame.display.get_driver() in _INVISIBLE_DRIVERS and not asked_for:
        raise InputError(_NO_DISPLAY)


def _import_opengl() -> None:
    if _X11_OR_WAYLAND:
        on_glx = (
            pygame.display.get_driver() == "x11" and os.environ.get("SDL_VIDEO_X11_FORCE_EGL", "0") == "0"
        )
        os.environ["PYOPENGL_PLATFORM"] = "glx" if on_glx else "egl"
    import OpenGL

    settings: Any = OpenGL
    settings.ERROR_CHECKING = settings.ERROR_LOGGING = False  # they double the cost of every call
    from sim.render.gpu.api import GL, string

    version = string(GL.GL_VERSION) or "no version"
    if version[:3] < "3.3" or not version[:1].isdigit():
        raise pygame.error(f"the driver gives {version}")
