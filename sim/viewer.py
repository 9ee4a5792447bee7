"""Pictures of a `World` or a `Fleet` as arrays, with no window: for notebooks and learning agents."""

import os
import threading
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.app.platform.context import HIDDEN_SIZE, open_context
from sim.app.sdl import pygame
from sim.errors import InputError
from sim.rally.stage import MOST_RIVALS
from sim.render.camera import CAMERAS
from sim.render.daylight import DEFAULT_TIME, TIMES
from sim.render.quality import QUALITIES
from sim.render.vehicle.trail import Trail
from sim.world import Fleet, World
from sim.world.frame import Frame

__all__ = ["picture"]

_CAMERAS = {camera.name: camera for camera in CAMERAS}
_SDL_SETTINGS = "SDL_VIDEODRIVER", "SDL_NO_SIGNAL_HANDLERS"  # the caller's windows must not inherit ours
_LARGEST_SIDE = 8192  # pixels


def picture(
    world: World | Fleet,
    camera: str = "chase",
    size: tuple[int, int] = (640, 360),
    *,
    follow: int = 0,
    quality: str = "fast",
    time: str = DEFAULT_TIME,
) -> NDArray[np.uint8]:
    """RGB rows from the top, of shape (height, width, 3), for a `size` of (width, height).

    The camera keeps nothing between calls. Of a fleet it follows the vehicle numbered `follow`, and shows
    the seven nearest to that one.
    """
    if not isinstance(world, World | Fleet):
        raise InputError(f"world must be a World or a Fleet, not {world!r:.60}")
    _check_choice("camera", camera, _CAMERAS)
    _check_choice("quality", quality, QUALITIES)
    _check_choice("time", time, TIMES)
    size, count = _checked_size(size), len(world) if isinstance(world, Fleet) else 1
    if not _is_whole(follow) or not 0 <= follow < count:
        raise InputError(f"follow must be the number of one of the {count} vehicles, not {follow!r:.60}")

    frame = Frame.of(world.state)
    places = frame.pose.position
    by_distance = np.argsort(np.linalg.norm(places - places[follow], axis=1), kind="stable")
    nearest = np.sort(by_distance[by_distance != follow][:MOST_RIVALS])
    frame, others = frame[follow], frame[nearest] if len(nearest) else None
    eye = _CAMERAS[camera]()
    eye.follow(world.terrain, frame.vehicle, frame.pose, float(frame.speed), 0.0)
    view = eye.view(world.terrain, frame.vehicle, frame.pose, size)

    renderer = _CONTEXT.renderer(quality, size)
    from sim.render.scene import Scene  # OpenGL can be imported only once there is a context

    renderer.draw(Scene(world.terrain, frame, Trail(frame.vehicle), view, time_of_day=time, rivals=others))
    return renderer.target.pixels()


class _HiddenContext:
    """The one OpenGL context of all pictures. It opens on first use, and again after `pygame.quit`."""

    def __init__(self) -> None:
        self._surface: pygame.Surface | None = None
        self._owner = 0, 0  # the process and the thread in which it is current
        self._quality = ""

    def renderer(self, quality: str, size: tuple[int, int]) -> Any:
        surface = pygame.display.get_surface()
        if surface is None:
            self._open()
        elif surface is not self._surface or surface.get_size() != HIDDEN_SIZE:
            raise InputError(
                "pygame already has a window, and can have only one: take pictures in another process"
            )
        elif self._owner != (os.getpid(), threading.get_ident()):
            raise InputError("take all pictures in one thread, and start other processes before the first")
        from sim.render.gpu import gl
        from sim.render.scene import Renderer

        if max(size) > gl.largest_picture():
            raise InputError(f"size: this graphics driver draws at most {gl.largest_picture()} pixels a side")
        if quality != self._quality:
            gl.release_all()
            self._renderer, self._quality = Renderer(QUALITIES[quality], offscreen=True), quality
        return self._renderer

    def _open(self) -> None:
        pygame.display.quit()  # it may have been started with a driver that needs a display
        earlier = {name: os.environ.get(name) for name in _SDL_SETTINGS}
        try:
            os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"  # or SDL would swallow requests to stop the program
            open_context(HIDDEN_SIZE, headless=True, vsync=False, fit=False)
        finally:
            for name, value in earlier.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value
        self._surface, self._quality = pygame.display.get_surface(), ""
        self._owner = os.getpid(), threading.get_ident()


_CONTEXT = _HiddenContext()


def _check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r:.60}")


def _is_whole(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _checked_size(size: Any) -> tuple[int, int]:
    try:
        width, height = size
    except (TypeError, ValueError):
        width = height = None
    if not all(_is_whole(side) and 1 <= side <= _LARGEST_SIDE for side in (width, height)):
        raise InputError(
            f"size must be (width, height), each from 1 to {_LARGEST_SIDE} pixels, not {size!r:.60}"
        )
    return int(width), int(height)
