"""Gamepads, which may come and go at any time. SDL maps each one to the buttons of an Xbox pad."""

import math
from contextlib import suppress
from typing import Any

from sim.app.input.inputs import Inputs
from sim.app.notices import Notices
from sim.app.sdl import pygame

_DEAD_ZONE = 0.12  # of a stick's travel, within which a worn one wanders
_BUTTONS = {
    pygame.CONTROLLER_BUTTON_A: "PadA",
    pygame.CONTROLLER_BUTTON_B: "PadB",
    pygame.CONTROLLER_BUTTON_X: "PadX",
    pygame.CONTROLLER_BUTTON_Y: "PadY",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "PadUp",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "PadDown",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "PadLeft",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "PadRight",
    pygame.CONTROLLER_BUTTON_BACK: "PadBack",
    pygame.CONTROLLER_BUTTON_START: "PadStart",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "PadLB",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "PadRB",
}


class Gamepads:
    def __init__(self) -> None:
        self.connected: dict[int, Any] = {}  # by instance; SDL reports only those that are held open
        self._axes: dict[tuple[int, int], float] = {}  # by instance and axis
        self._down: set[tuple[int, int]] = set()  # instances and buttons

    def start(self) -> None:
        """Searching for devices can be slow, so this waits until the first frame is up."""
        from pygame._sdl2 import controller

        with suppress(RuntimeError):  # this module's errors are not all pygame's
            controller.init()

    def handle(self, event: pygame.event.Event, inputs: Inputs) -> None:
        match event.type:
            case pygame.CONTROLLERDEVICEADDED:
                self._connect(event.device_index, inputs.notices)
            case pygame.CONTROLLERDEVICEREMOVED:
                self._disconnect(event.instance_id, inputs)
            case pygame.CONTROLLERAXISMOTION:
                self._axes[event.instance_id, event.axis] = _beyond_dead_zone(event.value / 32767)
                self._apply_axes(inputs)
            case pygame.CONTROLLERBUTTONDOWN if event.button in _BUTTONS:
                self._down.add((event.instance_id, event.button))
                inputs.press(_BUTTONS[event.button])
            case pygame.CONTROLLERBUTTONUP if event.button in _BUTTONS:
                self._release(event.instance_id, event.button, inputs)

    def _release(self, instance: int, button: int, inputs: Inputs) -> None:
        self._down.discard((instance, button))
        if all(button != other for _, other in self._down):
            inputs.release(_BUTTONS[button])

    def _disconnect(self, instance: int, inputs: Inputs) -> None:
        self.connected.pop(instance, None)
        self._axes = {key: share for key, share in self._axes.items() if key[0] != instance}
        self._apply_axes(inputs)
        for button in _BUTTONS:
            self._release(instance, button, inputs)
        inputs.notices.flash("Gamepad disconnected")
        if not self.connected:
            inputs.step_away()

    def _connect(self, index: int, notices: Notices) -> None:
        from pygame._sdl2 import controller

        with suppress(RuntimeError, IndexError):  # it was pulled out again at once
            pad = controller.Controller(index)
            self.connected[pad.as_joystick().get_instance_id()] = pad
            notices.flash("Gamepad connected: the triggers drive, and the left stick steers")

    def _apply_axes(self, inputs: Inputs) -> None:
        def axis(name: str) -> float:
            """Of whichever gamepad pushes it furthest."""
            wanted = getattr(pygame, f"CONTROLLER_AXIS_{name}")
            return max(
                (share for (_, each), share in self._axes.items() if each == wanted), key=abs, default=0.0
            )

        inputs.pedals = max(axis("TRIGGERRIGHT"), 0.0) - max(axis("TRIGGERLEFT"), 0.0)
        inputs.wheel = -axis("LEFTX")
        inputs.look = axis("RIGHTX"), axis("RIGHTY")
        # Pushed far, the left stick also presses keys of its own, which move through a menu.
        across, down = axis("LEFTX"), axis("LEFTY")
        for name, push in (("Left", -across), ("Right", across), ("Up", -down), ("Down", down)):
            if push > 0.6:
                inputs.press(f"Stick{name}")
            elif push < 0.3:
                inputs.release(f"Stick{name}")


def _beyond_dead_zone(share: float) -> float:
    return math.copysign(min(max(abs(share) - _DEAD_ZONE, 0.0) / (1 - _DEAD_ZONE), 1.0), share)
