"""SDL's own events, in a window that is never shown: gamepads, drops, closing and dozing."""

import ctypes
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from mapfiles import asc
from racing import downs
from support import flat, play, session_on

from sim.app.document.destinations import Destination
from sim.app.input.keys import SCANCODES
from sim.app.input.script import parse_script
from sim.app.loop import MainLoop

pytestmark = pytest.mark.graphics


@pytest.fixture
def running(monkeypatch):
    from sim.app.platform.screen import Screen

    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    with Screen((160, 120), "fast", headless=False, vsync=False) as screen:
        session = session_on(flat())
        screen.start_devices()
        yield screen, session, MainLoop(session, screen)


def post(kind, **attributes):
    from sim.app.sdl import pygame

    pygame.event.post(pygame.event.Event(getattr(pygame, kind), attributes))


def loaded_sdl():
    """The very library that pygame uses, for the virtual joysticks that pygame does not expose."""
    sdl = ctypes.CDLL(re.search(r"/\S*libSDL2-2\S*", Path("/proc/self/maps").read_text())[0])
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    return sdl


def test_a_gamepad_is_analogue_and_may_be_plugged_in_and_pulled_out(running):
    screen, session, drive = running
    sdl = loaded_sdl()
    for _ in range(2):
        index = sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)
        pad = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
        drive.frame(0.02)
        assert len(screen.window.gamepads.connected) == 1
        vehicle = session.world.vehicle
        for axis, value in ((0, -16384), (4, -32768), (5, 0)):  # half left; triggers run from end to end
            sdl.SDL_JoystickSetVirtualAxis(pad, axis, value - 9000 * (axis == 5))
        drive.frame(0.02)
        sdl.SDL_JoystickSetVirtualAxis(pad, 5, 0)
        sdl.SDL_JoystickSetVirtualButton(pad, 3, 1)
        drive.frame(0.1)
        assert (session.playback.controls.throttle, session.playback.controls.steer) == pytest.approx(
            (0.43, 0.43), abs=0.02
        )
        assert session.world.vehicle is not vehicle
        sdl.SDL_JoystickDetachVirtual(index)
        drive.frame(0.1)
        assert (session.playback.controls.throttle, session.playback.controls.steer) == (0, 0)
        assert not screen.window.gamepads.connected


def test_a_second_gamepad_that_wobbles_or_goes_leaves_the_first_its_controls(running):
    _, session, drive = running
    post("CONTROLLERAXISMOTION", instance_id=0, axis=0, value=-32767)
    post("CONTROLLERAXISMOTION", instance_id=0, axis=5, value=32767)
    post("CONTROLLERBUTTONDOWN", instance_id=0, button=0)
    for kind in ("CONTROLLERAXISMOTION", "CONTROLLERBUTTONUP", "CONTROLLERDEVICEREMOVED"):
        for axis in 0, 5:
            post(kind, instance_id=1, axis=axis, value=650, button=0)
        drive.frame(0.02)
        controls = session.playback.controls
        assert (controls.throttle, controls.steer, controls.brake) == (1, 1, 1)


@pytest.mark.parametrize("event", ["WINDOWFOCUSLOST", "CONTROLLERDEVICEREMOVED"])
def test_a_race_waits_for_a_user_who_cannot_drive_and_free_driving_goes_on(running, quick_start, event):
    _, session, drive = running
    session.travel.go(Destination(downs()))
    for ticks in 6, 0:
        post(event, instance_id=0)
        drive.frame(0.1)
        assert session.mode.frame.ticks == ticks
        session.stages.start_at_once(1)


def test_where_gamepads_cannot_be_looked_for_the_keys_still_drive(running, monkeypatch):
    def fail():
        raise RuntimeError("no udev")

    screen, session, drive = running
    monkeypatch.setattr("pygame._sdl2.controller.init", fail)
    screen.start_devices()
    post("KEYDOWN", scancode=SCANCODES["W"], key=ord("w"))
    drive.frame(0.1)
    assert session.world.speed > 0


def test_tiles_dropped_together_are_joined(running):
    _, session, drive = running
    for west in 0, 50:
        Path(f"{west}.asc").write_text(asc(np.zeros((50, 50)), (west, 1000), 1))
        post("DROPFILE", file=f"{west}.asc")
    drive.frame(0.02)
    while session.travel.loading:
        drive.frame(0.02)
    assert session.world.terrain.extent == (99, 49)


def test_a_dropped_file_is_opened_and_closing_the_window_ends_the_drive(running):
    _, session, drive = running
    np.save("dropped.npy", np.zeros((50, 50)))
    post("DROPFILE", file="dropped.npy")
    drive.frame(0.02)
    while session.travel.loading:
        drive.frame(0.02)
    assert session.world.terrain.name == "dropped.npy"
    post("QUIT")
    drive.run_in_real_time()
    assert not session.running


def test_nothing_is_drawn_when_minimised_or_long_paused_until_an_event_comes(running, monkeypatch):
    screen, session, drive = running
    monkeypatch.setattr("sim.app.platform.screen._SETTLING", 0.0)

    def draws():
        screen.compositor.view = None
        screen.rest(0.0, session.is_still)
        drive.frame(0.02)
        return screen.compositor.view is not None

    assert draws()
    post("WINDOWMINIMIZED")
    assert not draws()
    post("WINDOWRESTORED")
    assert draws()
    play(session, "H H P :3").running = True
    assert not draws()
    post("MOUSEWHEEL", x=0, y=1)
    assert draws()


def test_a_dropped_name_that_is_not_utf_8_never_ends_the_drive(running):
    _, session, drive = running
    sdl = loaded_sdl()
    sdl.SDL_strdup.restype = ctypes.c_void_p
    drop_file = struct.pack("IIQI", 0x1000, 0, sdl.SDL_strdup(b"caf\xe9.npy"), 1)
    sdl.SDL_PushEvent(ctypes.create_string_buffer(drop_file, 56))
    drive.frame(0.02)
    while session.travel.loading:
        drive.frame(0.02)
    assert session.notices.showing[-1].kind == "problem"


def test_the_users_hands_do_not_change_a_scripted_drive(running):
    screen, session, _ = running
    script = "E W+Enter:0.5"
    drive = MainLoop(session, screen, parse_script(script))
    while session.running:
        drive.frame(0.05)
        post("WINDOWFOCUSLOST")
        post("MOUSEMOTION", pos=(9, 99), rel=(1, 1))
        post("KEYDOWN", scancode=SCANCODES["V"], key=ord("v"))
    alone = play(session_on(flat()), script)
    assert np.array_equal(session.world.pose.position, alone.world.pose.position)
    assert session.sculptor.spot == alone.sculptor.spot
