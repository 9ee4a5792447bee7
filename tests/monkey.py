"""A seeded monkey at the real window: random keys, mouse, focus, drops, gamepad and resizes.

Usage: python tests/monkey.py [EVENTS] [SEED]. It needs a display; `scripts/endure` gives it one.
"""

import io
import os
import random
import sys
import tempfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import session_on

import sim
from sim.app.input import keys
from sim.app.loop import MainLoop, ending_safely
from sim.app.platform.screen import Screen
from sim.app.platform.sdl import pygame

EVENTS_A_FRAME = 8
SIZES = [(1, 1), (1, 400), (500, 1), (2, 2), (37, 23), (320, 200), (320, 200), (200, 360), (640, 400)]
RARE = {
    ",": 0.1,
    ".": 0.1,
    "Backspace": 0.3,
    "Space": 0.3,
    "T": 0.1,
    "N": 0.1,
    "F11": 0.1,
    "F12": 0.1,
    "Esc": 0,
    "Cmd": 0,
    "RightCmd": 0,
    "RightCtrl": 0.1,
    "W": 6,
}


def files_to_drop():
    """Maps good and bad, and a save."""
    random = np.random.default_rng(0)
    np.save("tiny.npy", np.eye(2))
    np.save("strip.npy", random.normal(0, 2, (2, 900)))
    np.save("spikes.npy", random.choice([0.0, 400.0], (40, 40), p=[0.9, 0.1]))
    np.save("level.npy", np.full((300, 300), 8000.0))
    sim.save_terrain(sim.HeightMap(random.normal(0, 99, (30, 20)), 90), "coarse.hilldrive")
    for name in ("empty.png", "words.csv", "cut.hilldrive"):
        Path(name).write_text(name * ("empty" not in name))
    return [*map(str, Path().iterdir()), ".", "gone.tif", "", "\U0001f697\n\u200b" * 150]


def random_event(chance, files):
    """Its type and attributes."""

    def point():
        return chance.randint(-50, 700), chance.randint(-50, 450)

    names = [*keys.SCANCODES, "unbound"]
    (name,) = chance.choices(names, [RARE.get(name, 1) for name in names])
    key = {"scancode": keys.SCANCODES.get(name, 300), "key": chance.choice([0, 0x446, ord(name[0].lower())])}
    mouse, pad = (
        {"pos": point(), "button": chance.randint(1, 5)},
        {"button": chance.choice([0, 1, 2, 3, 4, 6, 9, 20])},
    )
    weights, events = zip(
        (30, (pygame.KEYDOWN, key)),
        (30, (pygame.KEYUP, key)),
        (12, (pygame.MOUSEMOTION, {"pos": point(), "rel": point()})),
        (6, (pygame.MOUSEBUTTONDOWN, mouse)),
        (6, (pygame.MOUSEBUTTONUP, mouse)),
        (6, (pygame.MOUSEWHEEL, {"x": chance.randint(-1, 1), "y": chance.choice([-1, 1, 0, -9, 9, 10**6])})),
        (1.5, (pygame.WINDOWFOCUSLOST, {})),
        (0.1, (pygame.WINDOWFOCUSGAINED, {})),
        (0.1, (pygame.WINDOWMINIMIZED, {})),
        (2, (pygame.WINDOWRESTORED, {})),
        (0.3, (pygame.DROPFILE, {"file": chance.choice(files)})),
        (0.4, (pygame.WINDOWRESIZED, {"size": chance.choice(SIZES)})),
        (
            2,
            (
                pygame.CONTROLLERAXISMOTION,
                {"axis": chance.randint(0, 5), "value": chance.randint(-32768, 32767)},
            ),
        ),
        (0.5, (pygame.CONTROLLERBUTTONDOWN, pad)),
        (0.5, (pygame.CONTROLLERBUTTONUP, pad)),
        (0.1, (pygame.CONTROLLERDEVICEADDED, {"device_index": 0})),
        (0.3, (pygame.CONTROLLERDEVICEREMOVED, {"instance_id": 0})),
        strict=True,
    )
    return chance.choices(events, weights)[0]


def run(events, seed):
    chance, files, session = random.Random(seed), files_to_drop(), session_on(sim.PerlinTerrain())
    ticks, sizes = [], set()
    session.playback.listeners.append(lambda state: ticks.append(np.isfinite(state.pose.wheel_centers).all()))
    with Screen((320, 200), "fast", headless=False, vsync=False) as screen, ending_safely(session):
        from OpenGL import GL

        drive = MainLoop(session, screen)
        screen.start_devices()
        for number in range(1, events + 1):
            kind, attributes = random_event(chance, files)
            if kind == pygame.WINDOWRESIZED:
                screen.window.display.handle.size = attributes["size"]
            else:
                pygame.event.post(pygame.event.Event(kind, attributes))
            if number % EVENTS_A_FRAME == 0:
                drive.frame(chance.choice([0, 1 / 144, 1 / 60, 1 / 30, 0.1]))
                if session.document.loading:  # waiting keeps the run the same every time
                    session.document.loading.ended()
                sizes.add(screen.size)
                assert session.running, f"stopped after {number} events"
                assert GL.glGetError() == GL.GL_NO_ERROR, f"OpenGL error after {number} events"
                assert np.isfinite(screen.frame_renderer.view.matrix).all(), (
                    f"NaN in the view after {number} events"
                )
    assert all(ticks), "NaN in a pose"
    return f"{events} events, {len(ticks)} ticks and {len(sizes)} window sizes, with no fault"


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    events, seed = (int(word) for word in [*sys.argv[1:], *("100000", "1")[len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"XDG_DATA_HOME": folder, "XDG_CONFIG_HOME": folder, "SDL_AUDIODRIVER": "dummy"}
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            summary = run(events, seed)
        os.chdir(Path(folder).parent)
    print(summary)
