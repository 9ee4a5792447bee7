"""`Viewer`, which draws what a program's own loop gives it, and `picture`."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.app.sdl import pygame
from sim.arrays import Floats, finite_number
from sim.errors import InputError
from sim.navigation.route import Route
from sim.render.camera import CAMERAS
from sim.render.camera.base import Camera, floor_height
from sim.render.camera.view import View, looking, perspective
from sim.render.daylight import DEFAULT_TIME, TIMES
from sim.render.props.items import Ribbon
from sim.render.quality import QUALITIES
from sim.render.vehicle.liveries import Painted, rival_colours
from sim.render.vehicle.trail import Trail
from sim.terrain.ground import Terrain
from sim.viewer.arguments import (
    Vehicles,
    check_choice,
    checked_points,
    checked_size,
    frame_of,
    is_whole,
    painted,
)
from sim.viewer.context import CONTEXT
from sim.world import Fleet, State, World
from sim.world.frame import LEAP, Frame

if TYPE_CHECKING:
    from sim.render.scene import Scene

_CAMERAS = {camera.name: camera for camera in CAMERAS}
_FIELD_OF_VIEW = math.radians(50)
_LOWEST_EYE = 0.3  # m over the ground
_MOST_MARKERS, _MOST_ROUTES = 1000, 16


class Viewer:
    """A window on a terrain, or with `headless` a hidden picture. Pixels count from the top left."""

    _last_to_draw: object = None  # all share one picture

    def __init__(
        self,
        terrain: Terrain,
        size: tuple[int, int] = (1280, 720),
        headless: bool = False,
        *,
        quality: str = "fast",
        time: str = DEFAULT_TIME,
    ) -> None:
        if not isinstance(terrain, Terrain):
            raise InputError(f"terrain must be a Terrain, not {terrain!r:.60}")
        check_choice("quality", quality, QUALITIES)
        check_choice("time", time, TIMES)
        self.terrain, self._size, self._quality, self._time = terrain, checked_size(size), quality, time
        self._window = None if headless else CONTEXT.open_window(self._size)
        if self._window and terrain.credits:
            pygame.display.set_caption(" · ".join(terrain.credits))
        self._scene: Scene | None = None
        self._followed: tuple[Camera, Trail, Frame] | None = None
        self._ribbons: dict[Route, Ribbon] = {}
        self._token, self._closed, self._asked_to_close = object(), False, False

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def open(self) -> bool:
        """Until it is closed, or the user asks for that."""
        if self._has_window and pygame.event.peek(pygame.QUIT):
            self._asked_to_close = True
        return not (self._closed or self._asked_to_close) and (self._has_window or not self._window)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height. The user may resize a window."""
        return self._window.size if self._window and self._has_window else self._size

    def close(self) -> None:
        """It leaves pygame as it found it."""
        if self._has_window:
            CONTEXT.close()
        self._closed, self._scene = True, None

    def events(self) -> list[Any]:
        """pygame's, since the last call. A headless viewer leaves them to the caller."""
        events = pygame.event.get() if self._has_window else []
        self._asked_to_close |= any(event.type == pygame.QUIT for event in events)
        return events

    def draw(
        self,
        fleets: Vehicles | Sequence[Vehicles] = (),
        *,
        eye: ArrayLike | None = None,
        target: ArrayLike | None = None,
        follow: World | State | None = None,
        camera: str = "chase",
        colours: Any = None,
        markers: ArrayLike = (),
        routes: Sequence[Route] = (),
        wireframe: bool = False,
    ) -> None:
        """One frame: from `eye` towards `target`, or else in the `camera` of one vehicle to `follow`.

        `colours` has one for each fleet, or an array with a row for each vehicle. A pin stands over
        each of the `markers` (x, y), and `routes` lie on the ground.
        """
        if self._closed or (self._window and not self._has_window):
            raise InputError("this viewer is closed")
        check_choice("camera", camera, _CAMERAS)
        shown, ratio = painted(fleets, colours), self._window.pixel_ratio if self._window else 1.0
        size = max(round(self.size[0] * ratio), 1), max(round(self.size[1] * ratio), 1)
        props: dict[str, Any] = self._props(markers, routes) | {"time_of_day": self._time}
        if (follow is None) == (eye is None) or (eye is None) != (target is None):
            raise InputError("draw needs either eye and target, or follow")
        frame = trail = None
        if eye is not None and target is not None:
            eye = checked_points("eye", eye, "(x, y, z)", (3,))
            view = _view_from(self.terrain, eye, checked_points("target", target, "(x, y, z)", (3,)), size)
        else:
            frame, trail, view = self._follow(frame_of("follow", follow), camera, size)
            shown = [_without(each, frame) for each in shown]
        with CONTEXT.renderer(self._quality):
            from sim.render.scene import Scene  # OpenGL can be imported only once there is a context

            self._scene = Scene(self.terrain, frame, trail, view, bool(wireframe), fleets=shown, **props)
        self._render(self._window is not None)

    def pixels(self) -> NDArray[np.uint8]:
        """The last frame as RGB rows from the top, of shape (height, width, 3)."""
        with CONTEXT.renderer(self._quality) as renderer:
            if renderer.target.size != self._view.size or Viewer._last_to_draw is not self._token:
                self._render(False)
            return renderer.target.pixels()

    def pick(self, column: float, row: float) -> Floats | None:
        """The x, y and z of the ground at a pixel of the last frame; None for the sky."""
        view, pixel = self._view, np.array([finite_number("column", column), finite_number("row", row)])
        start, direction = view.ray(tuple((pixel + 0.5) * view.size / self.size))
        distance = self.terrain.raycast(start, direction)
        return start + direction * distance if np.isfinite(distance) else None

    def project(self, points: ArrayLike) -> Floats:
        """The column and row in the last frame of (x, y, z), or of rows of that; NaN behind the eye."""
        points = checked_points("points", points, "(x, y, z) or rows of that", (3,), (None, 3))
        return self._view.to_pixels(points) / self._view.size * self.size - 0.5

    @property
    def _has_window(self) -> bool:
        return self._window is not None and CONTEXT.window is self._window

    @property
    def _view(self) -> View:
        if self._scene is None:
            raise InputError(
                "this viewer is closed" if self._closed else "nothing has been drawn yet: call draw"
            )
        return self._scene.view

    def _render(self, into_window: bool) -> None:
        assert self._scene
        with CONTEXT.renderer(self._quality) as renderer:
            from sim.render.gpu.gl import largest_picture

            if max(self._view.size) > largest_picture():
                raise InputError(
                    f"size: this graphics driver draws at most {largest_picture()} pixels a side"
                )
            renderer.draw(self._scene)
            Viewer._last_to_draw = self._token
            if self._window and into_window:
                renderer.target.show()
                self._window.flip()

    def _props(self, markers: ArrayLike, routes: Sequence[Route]) -> dict[str, Any]:
        points = checked_points("markers", markers, "a list of (x, y)", (0,), (None, 2), (None, 3))
        if len(points) > _MOST_MARKERS:
            raise InputError(f"there are {len(points):,} markers, and the limit is {_MOST_MARKERS:,}")
        if (
            not isinstance(routes, list | tuple)
            or len(routes) > _MOST_ROUTES
            or not all(isinstance(each, Route) for each in routes)
        ):
            raise InputError(f"routes must be a list of up to {_MOST_ROUTES} routes, not {routes!r:.60}")
        self._ribbons = {
            each: self._ribbons.get(each) or Ribbon(np.column_stack([each.x, each.y]), "route")
            for each in routes
        }
        return {
            "markers": [complex(x, y) for x, y, *_ in points.tolist()],
            "ribbons": list(self._ribbons.values()),
        }

    def _follow(self, vehicles: Frame, name: str, size: tuple[int, int]) -> tuple[Frame, Trail, View]:
        """The camera glides by the vehicle's own clock, and jumps with it."""
        if vehicles.count != 1:
            raise InputError("follow must be one vehicle: a World, or fleet.state[number]")
        frame = vehicles.first
        camera, trail, last = self._followed or (_CAMERAS[name](), Trail(frame.vehicle), frame)
        seconds, moved = frame.time - last.time, math.dist(frame.pose.position, last.pose.position)
        driven = 0 <= seconds < 1 and moved <= LEAP + 2 * seconds * abs(frame.speed)
        if camera.name != name or last.vehicle is not frame.vehicle or not driven:
            camera, trail = _CAMERAS[name](), Trail(frame.vehicle)
        camera.follow(self.terrain, frame.vehicle, frame.pose, float(frame.speed), max(seconds, 0.0))
        if seconds > 0:
            trail.record(frame)
        self._followed = camera, trail, frame
        return frame, trail, camera.view(self.terrain, frame.vehicle, frame.pose, size)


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
    the others in other colours.
    """
    if not isinstance(world, World | Fleet):
        raise InputError(f"world must be a World or a Fleet, not {world!r:.60}")
    states = world.state if isinstance(world, Fleet) else [world.state]
    if not is_whole(follow) or not 0 <= follow < len(states):
        raise InputError(
            f"follow must be the number of one of the {len(states)} vehicles, not {follow!r:.60}"
        )
    viewer = Viewer(world.terrain, size, headless=True, quality=quality, time=time)
    colours = np.insert(np.resize(rival_colours(world.vehicle), (len(states) - 1, 3)), follow, 0, axis=0)
    viewer.draw(world, follow=states[follow], camera=camera, colours=colours)
    return viewer.pixels()


def _view_from(terrain: Terrain, eye: Floats, target: Floats, size: tuple[int, int]) -> View:
    """The ground is finest round the origin, which lies a little ahead of the eye."""
    east, north, up = (target - eye).tolist()
    if not (east or north or up):
        raise InputError("eye and target must differ")
    floor, level = float(floor_height(terrain, *eye[:2])), math.hypot(east, north)
    eye = np.append(eye[:2], max(eye[2], floor + _LOWEST_EYE))
    ahead = eye[:2] + np.array([east, north]) * min(1.0, (5 + 2 * (eye[2] - floor)) / max(level, 1e-9))
    x, y = ahead.clip(0, terrain.extent) if terrain.extent else ahead
    origin = np.array([x, y, terrain.height(x, y)])
    axes = looking(math.atan2(-east, north) if level else 0.0, math.atan2(-up, level))
    near = min(max(0.05 * (eye[2] - floor), 0.1), 5.0)
    return View(origin, eye - origin, axes, perspective(_FIELD_OF_VIEW, size[0] / size[1], near), size)


def _without(fleet: Painted, followed: Frame) -> Painted:
    """That is drawn by itself, in full."""
    others = (fleet.frame.pose.position != followed.pose.position).any(axis=1)
    return fleet if others.all() else Painted(fleet.frame[others], fleet.colours[others])
