"""Keys, mouse and gamepad, whether real or scripted, on their way to the session."""

from collections.abc import Callable, Mapping

from sim.app.input import keys
from sim.app.session.session import Session
from sim.world import TICK, Controls

_DRAG_ORBIT = 7.7, 4.3  # rad for a drag across the whole window, and down it
_STICK_ORBIT = 2.4  # rad/s


class Inputs:
    """A key whose command is not in `commands` does nothing. An `onlooker` may not sculpt."""

    def __init__(
        self, session: Session, commands: Mapping[str, Callable[[], object]], onlooker: bool = False
    ) -> None:
        self._session, self._commands, self._onlooker = session, commands, onlooker
        self._down: set[str] = set()
        self.pedals = self.wheel = 0.0  # the gamepad's throttle and steering, as in `Controls`
        self.look = (0.0, 0.0)  # its right stick

    def press(self, key: str, letter: str | None = None) -> None:
        """`letter` is the key's Latin label, where the layout gives it one."""
        if key in self._down:
            return
        with_ctrl = bool(self._down & keys.CTRL)
        shortcut = keys.SHORTCUTS.get(letter or key) if with_ctrl else None
        if shortcut == "undo" and self._down & keys.SHIFT:
            shortcut = "redo"
        if not shortcut:  # or Ctrl+S would reverse
            self._down.add(key)
            self._hold_brush()
        command = shortcut if with_ctrl else keys.COMMANDS.get(key)
        if command and command in self._commands:
            self._commands[command]()

    def release(self, key: str) -> None:
        self._down.discard(key)
        self._hold_brush()

    def release_all(self) -> None:
        """For when the window loses focus, and so will not hear the keys go up."""
        for key in list(self._down):
            self.release(key)

    def point(self, at: tuple[float, float], moved: tuple[float, float]) -> None:
        """The mouse, in shares of the window's width and height from its top left."""
        if not self._onlooker:
            self._session.sculptor.point(at)
        if self._holds("orbit"):
            self._session.camera.orbit(-moved[0] * _DRAG_ORBIT[0], moved[1] * _DRAG_ORBIT[1])

    def scroll(self, notches: float, sideways: float = 0.0) -> None:
        sculptor = self._session.sculptor
        sculpting = sculptor.active and not self._onlooker
        if sculpting and self._down & keys.SHIFT:
            sculptor.resize(notches or -sideways)  # macOS turns the wheel sideways under Shift
        elif sculpting and self._down & keys.CTRL:
            sculptor.strengthen(notches)
        else:
            self._session.camera.zoom(notches)

    def beat(self) -> None:
        """Act on whatever is held, for a sixtieth of a second."""
        if any(self.look):
            across, down = (each * _STICK_ORBIT * TICK for each in self.look)
            self._session.camera.orbit(-across, down)
        throttle, steer = self._axis("forward", "back", self.pedals), self._axis("left", "right", self.wheel)
        self._session.beat(Controls(throttle, steer, float(self._holds("brake"))), self._holds("rewind"))

    def _axis(self, positive: str, negative: str, gamepad: float) -> float:
        """Keys win over the gamepad."""
        return float(self._holds(positive) - self._holds(negative)) or gamepad

    def _hold_brush(self) -> None:
        if not self._onlooker:
            self._session.sculptor.hold(self._holds("paint"))

    def _holds(self, action: str) -> bool:
        return not self._down.isdisjoint(keys.HELD[action])
