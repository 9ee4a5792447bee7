"""The lesson as the user handles it: turning pages, dragging corners and looking round."""

import math
from collections.abc import Callable

import numpy as np

from sim.app.panels import Panel
from sim.app.ui.lesson import layout
from sim.app.ui.lesson.cells import FIRST_CORNERS, HIGHEST, LOWEST, CellExhibit
from sim.app.ui.lesson.pages import PAGES, Page
from sim.arrays import Floats
from sim.render.camera.base import clamp
from sim.render.camera.view import View
from sim.terrain.cell import POINTS
from sim.world import TICK

# A gamepad does as in the menu. Keys go by the actions that they are bound to.
_BUTTONS = {
    **dict.fromkeys(("PadA", "PadRB"), "next step"),
    "PadLB": "previous step",
    "PadX": "pause",
    "PadB": "leave",
    **{
        f"{device}{way}": action
        for device in ("Pad", "Stick")
        for way, action in (("Up", "forward"), ("Down", "back"), ("Left", "left"), ("Right", "right"))
    },
}
_PASSED_ON = {"orbit", "save", "menu", "screenshot", "clip", "full screen", "mute", "quit"}
_NOTCH = 0.02  # m by which a corner moves; half of it is still a whole centimetre on the card
_GRIP = 34  # units within which the mouse takes a corner; they reach its label
_PITCHES = math.radians(3), math.radians(60)  # from steeper above, a corner's height could not be dragged


class Lesson(Panel):
    """It has its own ground and vehicles, and knows nothing of the drive but how to go back to it."""

    hides_drive = ends_with_mode = True

    def __init__(self, number: int, close: Callable[[], None]) -> None:
        self._close = close
        self.corners: Floats
        self.chosen = 2  # the corner that keys move, and that the mouse was last on
        self._pointer = (0.0, 0.0)
        self._grabbed: tuple[float, float] | None = None  # the mouse's row and the corner's height, then
        self.paused = False
        self._yaw = self._pitch = 0.0  # of the view
        self._turn_to(number)

    @property
    def page(self) -> Page:
        return PAGES[self.number]

    @property
    def busy(self) -> bool:  # type: ignore[override]
        return not self.paused

    @property
    def views(self) -> list[View]:
        return layout.views(self.page.exhibit, self._yaw, self._pitch, self.size)

    @property
    def handles(self) -> Floats:
        """The large cell's corners, shape (4, 3)."""
        return np.column_stack([POINTS[:4] + 0.5, self.corners])

    def press(self, key: str, actions: list[str]) -> bool:
        if key == "LeftButton":
            if self._choose_pointed_corner():
                self._grabbed = self._pointer[1], self.corners[self.chosen]
            return True
        for action in _meanings(key, actions):
            self._act(action)
        return key in _BUTTONS or not set(actions) <= _PASSED_ON

    def repeat(self, key: str, actions: list[str]) -> None:
        for action in {"forward", "back"}.intersection(_meanings(key, actions)):
            self._act(action)

    def release(self, key: str) -> None:
        if key == "LeftButton":
            self._grabbed = None

    def point(self, at: tuple[float, float]) -> None:
        self._pointer = at
        if self._grabbed:
            (row, height), view = self._grabbed, self.views[0]
            pixels_a_metre = self.size[1] / 2 / view.half_height * math.cos(self._pitch)
            self._move_corner(height + (row - at[1]) / pixels_a_metre)
        else:
            self._choose_pointed_corner()

    def orbit(self, yaw: float, pitch: float) -> None:
        self._yaw, self._pitch = self._yaw + yaw, clamp(self._pitch + pitch, *_PITCHES)

    def update(self) -> None:
        self.seconds += TICK * (not self.paused)

    def _act(self, action: str) -> None:
        if action == "leave" or (action == "next step" and self.page is PAGES[-1]):
            self._close()
        elif action in ("next step", "previous step"):
            self._turn_to(self.number + 1 if action == "next step" else max(self.number - 1, 0))
        elif action == "pause":
            self.paused = not self.paused
        elif action in ("left", "right"):
            self.chosen = (self.chosen + (1 if action == "right" else -1)) % len(self.corners)
        elif action in ("forward", "back") and isinstance(self.page.exhibit, CellExhibit):
            self._move_corner(self.corners[self.chosen] + (_NOTCH if action == "forward" else -_NOTCH))

    def _turn_to(self, number: int) -> None:
        """The corners go back too: a cell that was made flat on one page would show nothing on the next."""
        self.number, self.corners = number % len(PAGES), np.array(FIRST_CORNERS)
        self.seconds, self.paused, self._grabbed = 0.0, False, None
        self._yaw, self._pitch = map(math.radians, self.page.exhibit.angles)

    def _choose_pointed_corner(self) -> bool:
        """False if there is none."""
        if not isinstance(self.page.exhibit, CellExhibit):
            return False
        distances = np.linalg.norm(self.views[0].to_pixels(self.handles) - self._pointer, axis=1)
        if found := bool(distances.min() < _GRIP * layout.unit_of(self.size)):
            self.chosen = int(distances.argmin())
        return found

    def _move_corner(self, height: float) -> None:
        self.corners[self.chosen] = clamp(_NOTCH * round(height / _NOTCH), LOWEST, HIGHEST)


def _meanings(key: str, actions: list[str]) -> list[str]:
    return [_BUTTONS[key]] if key in _BUTTONS else actions
