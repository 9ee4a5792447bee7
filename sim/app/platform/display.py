"""The window as the desktop sees it: its size, its pixels and its buffers."""

import ctypes
import sys
import warnings
from contextlib import suppress
from typing import Any

from sim.app.sdl import pygame

_TITLE = "Hilldrive"
_ROOM = 0.96, 0.85  # shares of the desktop that a centred window may take beside a title bar and a task bar
_SCALING_DRIVERS = ("cocoa", "wayland")  # they measure windows in points, and stretch them unless asked


class Display:
    """A window with an OpenGL context, in the way that pygame and pygame-ce share."""

    def __init__(self, size: tuple[int, int], hidden: bool, vsync: bool) -> None:
        pygame.display.set_caption(_TITLE)
        flags = pygame.OPENGL | pygame.DOUBLEBUF | (pygame.HIDDEN if hidden else pygame.RESIZABLE)
        try:
            with warnings.catch_warnings(action="ignore"):  # of no vsync; the main loop then sleeps instead
                pygame.display.set_mode(size, flags, vsync=int(vsync))
        except pygame.error:
            if not vsync:
                raise
            pygame.display.set_mode(size, flags)
        self._handle: Any = None

    @property
    def handle(self) -> Any:
        """pygame's window object. Events refer to it, so it is kept for as long as the window."""
        if self._handle is None:
            from pygame._sdl2.video import Window

            with warnings.catch_warnings(action="ignore"):  # pygame-ce deprecates it; pygame has no other way
                self._handle = Window.from_display_module()
        return self._handle

    @property
    def size(self) -> tuple[int, int]:
        """In the units of the mouse, which on a HiDPI screen are larger than pixels."""
        return pygame.display.get_window_size()

    @property
    def pixel_ratio(self) -> float:
        return 1.0

    def flip(self) -> None:
        pygame.display.flip()


class HiDpiDisplay(Display):
    """One with all the pixels of a Retina or Wayland screen, which only pygame-ce can ask for."""

    def __init__(self, size: tuple[int, int], vsync: bool) -> None:
        # pygame-ce wraps neither vsync nor the size in pixels for such a window, so ask its SDL.
        self._sdl = ctypes.CDLL(pygame.display.__file__)
        self._sdl.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
        self._measure = self._sdl.SDL_GL_GetDrawableSize
        make_window: Any = getattr(pygame, "Window")  # noqa: B009  (pygame's own stubs lack it)
        self._handle = make_window(_TITLE, size, opengl=True, resizable=True, allow_high_dpi=True)
        self._sdl.SDL_GL_SetSwapInterval(int(vsync))

    @property
    def size(self) -> tuple[int, int]:
        return self._handle.size

    @property
    def pixel_ratio(self) -> float:
        """It changes when the window is moved to another screen."""
        width = ctypes.c_int()
        self._measure(ctypes.c_void_p(self._sdl.SDL_GL_GetCurrentWindow()), ctypes.byref(width), None)
        return max(width.value / max(self.size[0], 1), 1.0)

    def flip(self) -> None:
        self._handle.flip()


def open_display(size: tuple[int, int], hidden: bool, vsync: bool) -> Display:
    has_windows = hasattr(getattr(pygame, "Window", None), "flip")
    if has_windows and not hidden and pygame.display.get_driver() in _SCALING_DRIVERS:
        with suppress(OSError, AttributeError, pygame.error):  # a stretched picture is better than none
            return HiDpiDisplay(size, vsync)
    return Display(size, hidden, vsync)


def fitted(size: tuple[int, int]) -> tuple[int, int]:
    """The same shape, enlarged as Windows enlarges its own windows, and small enough for every desktop."""
    scale = _windows_scale()
    for desktop in pygame.display.get_desktop_sizes():
        if min(desktop) > 0:
            scale = min(
                scale, *(room * has / side for room, has, side in zip(_ROOM, desktop, size, strict=True))
            )
    return round(size[0] * scale), round(size[1] * scale)


def _windows_scale() -> float:
    """1.5 where the display is set to 150%."""
    if sys.platform == "win32":
        with suppress(AttributeError):  # before Windows 10
            return max(ctypes.windll.user32.GetDpiForSystem() / 96, 1.0)
    return 1.0
