"""The one OpenGL context that all viewers draw in, and its renderer.

It is a viewer's window while one is open, and otherwise hidden. pygame has only one window of its own, so
where the caller has started pygame, the hidden one is made by asking its SDL directly.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sim.app.platform.context import HIDDEN_SIZE, asking_for_opengl, open_context
from sim.app.platform.display import Display
from sim.app.sdl import pygame
from sim.errors import InputError
from sim.render.quality import QUALITIES

if TYPE_CHECKING:
    from sim.render.scene import Renderer

_SDL_SETTINGS = "SDL_VIDEODRIVER", "SDL_NO_SIGNAL_HANDLERS"  # the caller's windows must not inherit ours
_HIDDEN_OPENGL = 0x8 | 0x2  # SDL's flags for a window


class _Own:
    """pygame's own window, seen or hidden."""

    def __init__(self, size: tuple[int, int] | None) -> None:
        self._was_started = pygame.display.get_init()
        if size is None:
            pygame.display.quit()  # it may have been started with a driver that has no OpenGL
        earlier = {name: os.environ.get(name) for name in _SDL_SETTINGS}
        try:
            os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"  # or SDL would swallow requests to stop the program
            self.display = open_context(size or HIDDEN_SIZE, headless=size is None, vsync=True, fit=False)
        finally:
            for name, value in earlier.items():
                os.environ.pop(name, None)
                os.environ.update({} if value is None else {name: value})
        self._surface, self._hidden = pygame.display.get_surface(), size is None

    @property
    def is_alive(self) -> bool:
        """It ends with `pygame.quit`, or when the caller opens a window."""
        same = pygame.display.get_init() and pygame.display.get_surface() is self._surface
        return same and (not self._hidden or self.display.size == HIDDEN_SIZE)

    @contextmanager
    def current(self) -> Iterator[None]:
        yield

    def close(self) -> None:
        pygame.display.quit()
        if self._was_started:
            pygame.display.init()


class _Beside:
    """A hidden window that pygame knows nothing of."""

    def __init__(self) -> None:
        self._sdl = sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.display.__file__)
        for name in (
            "CreateWindow",
            "GetWindowFromID",
            "GL_CreateContext",
            "GL_GetCurrentWindow",
            "GL_GetCurrentContext",
        ):
            getattr(sdl, f"SDL_{name}").restype = ctypes.c_void_p
        theirs = self._in_use()
        try:
            with asking_for_opengl():
                self._window = ctypes.c_void_p(sdl.SDL_CreateWindow(b"", 0, 0, *HIDDEN_SIZE, _HIDDEN_OPENGL))
                self._context = ctypes.c_void_p(sdl.SDL_GL_CreateContext(self._window))
                if not self._context:
                    raise pygame.error(pygame.get_error())
        finally:
            sdl.SDL_GL_MakeCurrent(*theirs)
        self._number = sdl.SDL_GetWindowID(self._window)

    @property
    def is_alive(self) -> bool:
        return pygame.display.get_init() and self._sdl.SDL_GetWindowFromID(self._number) == self._window.value

    @contextmanager
    def current(self) -> Iterator[None]:
        """The caller may have a context too, and gets it back."""
        theirs = self._in_use()
        self._sdl.SDL_GL_MakeCurrent(self._window, self._context)
        try:
            yield
        finally:
            self._sdl.SDL_GL_MakeCurrent(*theirs)

    def close(self) -> None:
        self._sdl.SDL_GL_DeleteContext(self._context)
        self._sdl.SDL_DestroyWindow(self._window)

    def _in_use(self) -> tuple[ctypes.c_void_p, ctypes.c_void_p]:
        return ctypes.c_void_p(self._sdl.SDL_GL_GetCurrentWindow()), ctypes.c_void_p(
            self._sdl.SDL_GL_GetCurrentContext()
        )


class Context:
    def __init__(self) -> None:
        self._holder: _Own | _Beside | None = None
        self._owner = 0, 0  # the process and the thread in which it was made
        self._renderer: Renderer | None = None
        self._quality = ""
        self._window: Display | None = None

    @property
    def window(self) -> Display | None:
        """That of a viewer, while it lasts."""
        return self._window if self._holder and self._holder.is_alive else None

    def open_window(self, size: tuple[int, int]) -> Display:
        if self.window:
            raise InputError(
                "a viewer's window is open already, and pygame can have only one: close it first"
            )
        self.close()
        self._adopt(holder := _Own(size))
        self._window = holder.display
        return holder.display

    def close(self) -> None:
        if self._holder and self._holder.is_alive:
            self._holder.close()
        self._holder = self._renderer = self._window = None

    @contextmanager
    def renderer(self, quality: str) -> Iterator["Renderer"]:
        """With the context current."""
        if not (self._holder and self._holder.is_alive):
            started = pygame.display.get_init() and (
                pygame.display.get_surface() or pygame.display.get_driver() != "dummy"
            )
            self._adopt(_Beside() if started else _Own(None))
        if self._owner != (os.getpid(), threading.get_ident()):
            raise InputError("take all pictures in one thread, and start other processes before the first")
        from sim.render.gpu import gl  # OpenGL can be imported only once there is a context
        from sim.render.scene import Renderer

        assert self._holder
        with self._holder.current():
            if self._renderer is None or quality != self._quality:
                gl.release_all()
                self._renderer, self._quality = Renderer(QUALITIES[quality], offscreen=True), quality
            yield self._renderer

    def _adopt(self, holder: _Own | _Beside) -> None:
        self._holder, self._renderer, self._window = holder, None, None
        self._owner = os.getpid(), threading.get_ident()


CONTEXT = Context()
