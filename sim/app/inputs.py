"""Keys, mouse and gamepad, whether real or scripted, on their way to the session."""

from collections.abc import Callable, Mapping

from sim.app import keys
from sim.app.session import Session
from sim.world import TICK, Controls

_DRAG = 0.006  # rad of orbit for a pixel, at a window height of 720
_STICK_ORBIT = 2.4  # rad/s


class Inputs:
    def __init__(self, session: Session, commands: Mapping[str, Callable[[], object]]) -> None:
        self._session, self._commands = session, commands
        self._down: set[str] = set()
        self.pedals = self.wheel = 0.0  # the gamepad's throttle and steering, as in `Controls`
        self.look = (0.0, 0.0)  # its right stick

    def press(self, key: str, letter: str | None = None) -> None:
        """`letter` is the key's Latin label, where the layout gives it one."""
        if key in self._down:
            return
        if self._down & keys.CTRL and key not in keys.CTRL | keys.SHIFT | keys.HELD["paint"]:
            command = keys.SHORTCUTS.get(letter or key)
            command = "redo" if command == "undo" and self._down & keys.SHIFT else command
        else:
            self._down.add(key)
            command = keys.COMMANDS.get(key)
            self._session.sculptor.hold(self._holds("paint"))
        if command:
            self._commands[command]()

    def release(self, key: str) -> None:
        self._down.discard(key)
        self._session.sculptor.hold(self._holds("paint"))

    def release_all(self) -> None:
        """For when the window loses focus, and so will not hear the keys go up."""
        for key in list(self._down):
            self.release(key)

    def point(self, at: tuple[float, float], moved: tuple[float, float]) -> None:
        """The mouse, in shares of the window's width and height from its top left."""
        self._session.sculptor.point(at)
        if self._holds("orbit"):
            self._session.camera.orbit(-moved[0] * 1280 * _DRAG, moved[1] * 720 * _DRAG)

    def scroll(self, notches: float, sideways: float = 0.0) -> None:
        sculptor = self._session.sculptor
        if sculptor.active and self._down & keys.SHIFT:
            sculptor.resize(notches or -sideways)  # macOS turns the wheel sideways under Shift
        elif sculptor.active and self._down & keys.CTRL:
            sculptor.strengthen(notches)
        else:
            self._session.camera.zoom(notches)

    def beat(self) -> None:
        """Act on whatever is held, for a sixtieth of a second."""
        if any(self.look):
            across, down = (each * _STICK_ORBIT * TICK for each in self.look)
            self._session.camera.orbit(-across, down)
        throttle = self._holds("forward") - self._holds("back") or self.pedals
        steer = self._holds("left") - self._holds("right") or self.wheel
        self._session.beat(
            Controls(float(throttle), float(steer), float(self._holds("brake"))), self._holds("rewind")
        )

    def _holds(self, action: str) -> bool:
        return not self._down.isdisjoint(keys.HELD[action])
