"""What a careless user might do to the window: keys, mouse, focus, drops, gamepad and resizes."""

import shutil
from pathlib import Path

import numpy as np
from racing import downs
from support import ROOT

import sim
from sim.app.input import keys
from sim.app.sdl import pygame

SIZES = [(1, 1), (1, 400), (500, 1), (2, 2), (37, 23), (320, 200), (320, 200), (200, 360), (640, 400)]
LEAVING = ("V", "M", "T", "N", "L", "G", "Esc", "Tab", "Z", "J", "E")  # they would end what is being tried
WEIGHTS = {  # of keys, where it is not 1
    **dict.fromkeys((",", ".", "T", "N", "F11", "F12", "F9", "Tab", "G", "RightCtrl"), 0.1),
    **dict.fromkeys(("Backspace", "Space", "Esc", "Z", "J", "P", "O", "R"), 0.3),
    **{"Cmd": 0, "RightCmd": 0, "W": 6},
}


def files_to_drop():
    """Maps good and bad, a save, a line, a run and a challenge."""
    random = np.random.default_rng(0)
    np.save("tiny.npy", np.eye(2))
    np.save("strip.npy", random.normal(0, 2, (2, 900)))
    np.save("spikes.npy", random.choice([0.0, 400.0], (40, 40), p=[0.9, 0.1]))
    np.save("level.npy", np.full((300, 300), 8000.0))
    sim.save_terrain(downs(), "downs.hilldrive")
    sim.save_terrain(sim.HeightMap(random.normal(0, 99, (30, 20)), 90), "coarse.hilldrive")
    shutil.copy(ROOT / "tests" / "app" / "runs" / "v1.hillrun", "run.hillrun")
    shutil.copy(
        ROOT / "tests" / "released" / "data" / "ghosts" / "3bc51406409e55b2.hillrun", "challenge.hillrun"
    )
    Path("line.csv").write_text("x,y\n20,20\n110,30\n100,110\n")
    for name in ("empty.png", "words.csv", "cut.hilldrive", "cut.hillrun"):
        Path(name).write_text(name * ("empty" not in name))
    return [*sorted(map(str, Path().iterdir())), ".", "gone.tif", "", "\U0001f697\n\u200b" * 150]


def random_event(chance, files, leaving):
    """Its type and attributes. `leaving` weighs those that lead elsewhere, from 0 to 1."""

    def point():
        return chance.randint(-50, 700), chance.randint(-50, 450)

    names = [*keys.SCANCODES, "unbound"]
    (name,) = chance.choices(names, [WEIGHTS.get(n, 1) * (leaving if n in LEAVING else 1) for n in names])
    key = {"scancode": keys.SCANCODES.get(name, 300), "key": chance.choice([0, 0x446, ord(name[0].lower())])}
    key["mod"] = chance.choice([0, 0, pygame.KMOD_LCTRL])
    mouse, pad_id = {"pos": point(), "button": chance.randint(1, 5)}, {"instance_id": chance.randint(0, 1)}
    buttons = [0, 1, 2, 4, 9, 14, 20] + [3, 6, 10, 11, 12, 13] * (chance.random() < leaving)
    pad = pad_id | {"button": chance.choice(buttons)}
    stick = pad_id | {"axis": chance.randint(0, 5), "value": chance.randint(-32768, 32767)}
    weights, events = zip(
        (30, (pygame.KEYDOWN, key)),
        (30, (pygame.KEYUP, key)),
        (2, (pygame.TEXTINPUT, {"text": chance.choice(["a", "../", "\u200b\U0001f697", "é" * 40])})),
        (12, (pygame.MOUSEMOTION, {"pos": point(), "rel": point()})),
        (6, (pygame.MOUSEBUTTONDOWN, mouse)),
        (6, (pygame.MOUSEBUTTONUP, mouse)),
        (6, (pygame.MOUSEWHEEL, {"x": chance.randint(-1, 1), "y": chance.choice([-1, 1, 0, -9, 9, 10**6])})),
        (1.5, (pygame.WINDOWFOCUSLOST, {})),
        (0.1, (pygame.WINDOWFOCUSGAINED, {})),
        (0.1, (pygame.WINDOWMINIMIZED, {})),
        (2, (pygame.WINDOWRESTORED, {})),
        (0.3 * leaving, (pygame.DROPFILE, {"file": chance.choice(files)})),
        (0.4, (pygame.WINDOWRESIZED, {"size": chance.choice(SIZES)})),
        (2, (pygame.CONTROLLERAXISMOTION, stick)),
        (0.5, (pygame.CONTROLLERBUTTONDOWN, pad)),
        (0.5, (pygame.CONTROLLERBUTTONUP, pad)),
        (0.1, (pygame.CONTROLLERDEVICEADDED, {"device_index": 0})),
        (0.3, (pygame.CONTROLLERDEVICEREMOVED, pad_id)),
        strict=True,
    )
    return chance.choices(events, weights)[0]
