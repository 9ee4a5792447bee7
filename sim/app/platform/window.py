"""The window's events, turned into calls on `Inputs`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sim.app.input import keys
from sim.app.input.inputs import Inputs
from sim.app.platform.display import Display
from sim.app.platform.gamepad import Gamepads
from sim.app.sdl import pygame

_BUTTONS = {pygame.BUTTON_LEFT: "LeftButton", pygame.BUTTON_RIGHT: "RightButton"}
_LAYOUT_SCRIPTS = (range(0x21, 0x17F), range(0x370, 0x700))  # Latin; Greek, Cyrillic, Hebrew and Arabic


class Window:
    def __init__(self, display: Display) -> None:
        self.display = display
        pygame.key.stop_text_input()  # or an input method would swallow the letters
        self.minimised = False
        self.gamepads = Gamepads()
        self.labels = key_labels()
        self._full_screen = self._typing = False
        self._waiting: list[pygame.event.Event] = []

    @property
    def size(self) -> tuple[int, int]:
        """In the units of the mouse, which on a HiDPI screen are larger than pixels."""
        width, height = self.display.size
        return max(width, 1), max(height, 1)

    def wait_for_event(self, seconds: float) -> None:
        self._fetch(lambda: [pygame.event.wait(round(seconds * 1000))])

    def listen(self, inputs: Inputs) -> bool:
        """Pass on all that has happened. Returns whether anything has."""
        events = self._take_events()
        for event in events:
            self._handle_event(event, inputs)
        if dropped := [event.file for event in events if event.type == pygame.DROPFILE and event.file]:
            inputs.handler.open_files(*dropped)  # SDL queues all the files of one drop at once
        if self._typing != inputs.wants_text:
            self._typing = inputs.wants_text
            (pygame.key.start_text_input if self._typing else pygame.key.stop_text_input)()
        inputs.bindings.layout = self.labels
        return bool(events)

    def asked_to_close(self) -> bool:
        """For before there is a session. Other events are dropped."""
        return any(
            event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and _key_name(event) == "Esc")
            for event in self._take_events()
        )

    def toggle_full_screen(self) -> None:
        """At the desktop's own resolution, which keeps the OpenGL context."""
        self._full_screen = not self._full_screen
        if self._full_screen:
            self.display.handle.set_fullscreen(desktop=True)
        else:
            self.display.handle.set_windowed()

    def _take_events(self) -> list[pygame.event.Event]:
        self._fetch(pygame.event.get)
        events, self._waiting = self._waiting, []
        return events

    def _fetch(self, source: Callable[[], list[pygame.event.Event]]) -> None:
        try:
            self._waiting += [event for event in source() if event.type != pygame.NOEVENT]
        except (SystemError, UnicodeDecodeError):  # pygame's answer to a dropped name that is not UTF-8
            self._waiting.append(pygame.event.Event(pygame.DROPFILE, file=None))

    def _handle_event(self, event: pygame.event.Event, inputs: Inputs) -> None:
        match event.type:
            case pygame.QUIT:
                inputs.handler.quit()
            case pygame.TEXTINPUT:
                inputs.type(event.text)
            case pygame.KEYDOWN if self._typing and event.key == pygame.K_v and _is_command(event.mod):
                inputs.type(_clipboard())
            case pygame.KEYDOWN:
                inputs.press(_key_name(event), chr(event.key).upper() if 32 < event.key < 127 else None)
            case pygame.KEYUP:
                inputs.release(_key_name(event))
            case pygame.MOUSEMOTION:
                inputs.point(self._in_shares(event.pos), self._in_shares(event.rel))
            case pygame.MOUSEBUTTONDOWN if event.button in _BUTTONS:
                inputs.point(self._in_shares(event.pos), (0.0, 0.0))
                inputs.press(_BUTTONS[event.button])
            case pygame.MOUSEBUTTONUP if event.button in _BUTTONS:
                inputs.release(_BUTTONS[event.button])
            case pygame.MOUSEWHEEL:
                inputs.scroll(event.y, sideways=event.x)
            case pygame.DROPFILE if event.file is None:
                inputs.notices.warn("that file's name is not UTF-8: rename it, or open it with --terrain")
                inputs.release_all()  # other events were lost with it
            case pygame.WINDOWFOCUSLOST:
                inputs.release_all()
                inputs.step_away()
            case pygame.WINDOWFOCUSGAINED | pygame.KEYMAPCHANGED:
                self.labels = key_labels()
            case pygame.WINDOWMINIMIZED | pygame.WINDOWHIDDEN:
                self.minimised = True
            case pygame.WINDOWRESTORED | pygame.WINDOWSHOWN | pygame.WINDOWMAXIMIZED:
                self.minimised = False
            case _:
                self.gamepads.handle(event, inputs)

    def _in_shares(self, point: tuple[int, int]) -> tuple[float, float]:
        width, height = self.size
        return point[0] / width, point[1] / height


def key_labels() -> dict[str, str]:
    """What the user's layout prints on the letter and punctuation keys, by their US names."""
    positions: Any = range(512)
    scancode_of = pygame.key.ScancodeWrapper(positions)  # it looks a character up by its key's position
    labels = {}
    for code in (code for script in _LAYOUT_SCRIPTS for code in script):
        name = keys.KEY_NAMES.get(scancode_of[code], "")
        if len(name) == 1:
            capital = chr(code).upper()
            labels[name] = capital if len(capital) == 1 else chr(code)
    return labels


def _is_command(modifiers: int) -> bool:
    """Windows reports AltGr as Ctrl and Alt."""
    return bool(modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI) and not modifiers & pygame.KMOD_ALT)


def _clipboard() -> str:
    scrap: Any = pygame.scrap
    with suppress(pygame.error):
        if hasattr(scrap, "get_text"):  # pygame-ce
            return str(scrap.get_text())
        scrap.init()
        return str((scrap.get("text/plain;charset=utf-8") or b"").decode(errors="replace").rstrip("\0"))
    return ""


def _key_name(event: pygame.event.Event) -> str:
    return keys.KEY_NAMES.get(event.scancode, f"Key{event.scancode}")
