"""Keys, mouse and gamepad, whether real or scripted: they run actions, and they are a driver."""

from typing import Protocol

from sim.app.drive.drive import Drive
from sim.app.input import keys
from sim.app.input.actions import Action
from sim.app.input.bindings import Bindings
from sim.app.notices import Notices
from sim.app.panels import Panel
from sim.world import TICK, Controls

_DRAG_ORBIT = 7.7, 4.3  # rad for a drag across the whole window, and down it
_STICK_ORBIT = 2.4  # rad/s
_REPEAT_DELAY, _REPEAT_EVERY = 24, 4  # updates


class Handler(Protocol):
    def run(self, action: str) -> None: ...

    def open_files(self, *names: str) -> None:
        """They were dropped on the window together."""

    def step_away(self) -> None:
        """The user may have lost the means to drive."""

    def quit(self) -> None: ...


class Inputs:
    """An `onlooker` watches a script: they may look around and quit, but not change the drive."""

    def __init__(
        self, bindings: Bindings, handler: Handler, drive: Drive, notices: Notices, onlooker: bool = False
    ) -> None:
        self.bindings, self.handler, self.notices = bindings, handler, notices
        self._drive, self._onlooker = drive, onlooker
        self._down: set[str] = set()
        self._panel_keys: set[str] = set()  # down too, but taken by a panel, so they hold no action
        self._last_key, self._updates_held = "", 0
        self.pedals = self.wheel = 0.0  # the gamepad's throttle and steering, as in `Controls`
        self._pointer = (0.5, 0.5)
        self.look = (0.0, 0.0)  # its right stick

    def controls(self) -> Controls:
        throttle, steer = self._axis("forward", "back", self.pedals), self._axis("left", "right", self.wheel)
        brake = float(self.holds("brake"))
        return Controls(throttle, steer, brake, handbrake=brake)

    def holds(self, action: str) -> bool:
        return any(key in self._down and key not in self._panel_keys for key in self.bindings.keys[action])

    def press(self, key: str, letter: str | None = None) -> None:
        """`letter` is the key's Latin label, where the layout gives it one."""
        if key in self._down:
            return
        chord = self._chord(key, letter)
        actions, panel = self.bindings.actions_of(chord), self._panel
        self._last_key, self._updates_held = key, 0
        if panel and self._offer(panel, key, chord, actions):
            self._down.add(key)
            self._panel_keys.add(key)
            return
        if not (actions and self._modified(keys.CTRL)):  # or Ctrl+S would reverse
            self._down.add(key)
            self._hold_brush()
        self._scrub()
        self._run(actions)

    @property
    def wants_text(self) -> bool:
        return bool(self._panel and self._panel.wants_text)

    def type(self, text: str) -> None:
        if panel := self._panel:
            panel.type(text)

    def release(self, key: str) -> None:
        if panel := self._panel:
            panel.release(key)
        self._down.discard(key)
        self._panel_keys.discard(key)
        self._hold_brush()

    def release_all(self) -> None:
        """For when the window will not hear the keys go up."""
        for key in list(self._down):
            self.release(key)

    def step_away(self) -> None:
        """The window has lost the focus, or the last gamepad is gone."""
        if not self._onlooker:
            self.handler.step_away()

    def point(self, at: tuple[float, float], moved: tuple[float, float]) -> None:
        """The mouse, in shares of the window's width and height from its top left."""
        if panel := self._panel:
            panel.point((at[0] * panel.size[0], at[1] * panel.size[1]))
        elif not self._onlooker:
            self._pointer = at
            self._drive.sculptor.point(at)
        if self.holds("orbit"):
            self._orbit(-moved[0] * _DRAG_ORBIT[0], moved[1] * _DRAG_ORBIT[1])

    def scroll(self, notches: float, sideways: float = 0.0) -> None:
        sculptor = self._drive.sculptor
        sculpting = sculptor.active and not self._onlooker
        if panel := self._panel:
            panel.scroll(notches)
        elif sculpting and self._modified(keys.SHIFT):
            sculptor.resize(notches or -sideways)  # macOS turns the wheel sideways under Shift
        elif sculpting and self._modified(keys.CTRL):
            sculptor.strengthen(notches)
        else:
            self._drive.view.camera.zoom(notches)

    def update(self) -> None:
        """Act on whatever is held, for a sixtieth of a second."""
        if any(self.look):
            across, down = (each * _STICK_ORBIT * TICK for each in self.look)
            self._orbit(-across, down)
        self._scrub()
        self._updates_held += 1
        due = self._updates_held >= _REPEAT_DELAY and not self._updates_held % _REPEAT_EVERY
        if due and self._last_key in self._down:
            self._repeat(self._last_key)

    @property
    def _panel(self) -> Panel | None:
        return None if self._onlooker else self._drive.panels.current

    def _orbit(self, yaw: float, pitch: float) -> None:
        panel = self._drive.panels.current
        (panel if panel and panel.hides_drive else self._drive.view.camera).orbit(yaw, pitch)

    def _scrub(self) -> None:
        """The mouse drags a replay's seek bar."""
        if "LeftButton" in self._down - self._panel_keys:
            self._drive.playback.drag(self._pointer)

    def _repeat(self, key: str) -> None:
        actions = self.bindings.actions_of(self._chord(key, None))
        if key not in self._panel_keys:
            self._run([action for action in actions if action.repeats])
        elif panel := self._panel:
            panel.repeat(key, [action.name for action in actions])

    def _run(self, actions: list[Action]) -> None:
        for action in actions:
            if self._onlooker and action.name == "quit":
                self.handler.quit()
            elif not action.held and (action.harmless or not self._onlooker):
                self.handler.run(action.name)

    def _offer(self, panel: Panel, key: str, chord: str, actions: list[Action]) -> bool:
        """Whether the panel takes this key."""
        if key == "Esc" and not panel.wants_escape:
            return False
        return panel.press(chord if "Ctrl+" in chord else key, [action.name for action in actions])

    def _chord(self, key: str, letter: str | None) -> str:
        """The key with its modifiers. Shift counts only where that is bound, so it never blocks a key."""
        ctrl, key = ("Ctrl+", letter or key) if self._modified(keys.CTRL) else ("", key)
        shifted = f"{ctrl}Shift+{key}"
        return shifted if self._modified(keys.SHIFT) and self.bindings.actions_of(shifted) else ctrl + key

    def _modified(self, modifier: frozenset[str]) -> bool:
        return bool(self._down & self.bindings.modifiers(modifier))

    def _axis(self, positive: str, negative: str, gamepad: float) -> float:
        """Keys win over the gamepad."""
        return float(self.holds(positive) - self.holds(negative)) or gamepad

    def _hold_brush(self) -> None:
        if not self._onlooker:
            self._drive.sculptor.hold(self.holds("paint"))
