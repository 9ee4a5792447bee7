"""Make every picture in docs/pictures from the program itself.

Usage: python -m scripts.pictures
"""

import math
from pathlib import Path

import numpy as np
from PIL import Image

import sim
from examples import hazards
from scripts import route_picture
from sim.app.input.script import parse_script
from sim.app.loop import MainLoop
from sim.app.platform.screen import Screen
from sim.app.session.destinations import Destination
from sim.app.session.session import Session
from sim.terrain.course import lane_x

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "pictures"
CREST = lane_x("crest"), 246.0, 0.0


def shot(terrain, vehicle, script, size, start=None, orbit=(0, 0), zoom=0, hud=False):
    """The last frame of a script, with the chase camera swung by `orbit` degrees."""
    session = Session(Destination(terrain, start=start), sim.load_vehicle(vehicle))
    with Screen(size, "high", headless=True) as screen:
        MainLoop(session, screen, parse_script(script)).run_headless()
        session.view.hide_help()
        session.notices.showing.clear()
        session.view.camera.orbit(*map(math.radians, orbit))
        session.view.camera.zoom(zoom)
        session.view.camera.snap()
        screen.frame_renderer.overlays = hud
        return screen.picture(session)


def save(name, *panels):
    gap = np.full((len(panels[0]), 6, 3), 255, np.uint8)
    row = np.hstack([part for panel in panels for part in (gap, panel)][1:])
    Image.fromarray(row).save(FOLDER / f"{name}.jpg", quality=88, subsampling=0)


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    hills, dunes, mountains = (sim.PerlinTerrain(landscape=name) for name in ("hills", "dunes", "mountains"))
    course, third = sim.proving_ground(), (520, 400)
    save("hero", shot(mountains, "car", "W:3 W+D:0.3", (1600, 760), orbit=(-24, -5), hud=True))
    save(
        "vehicles",
        shot(hills, "trike", "W:2 W+D:0.3", third, orbit=(-125, -3), zoom=2),
        shot(mountains, "car", "W:2 W+D:0.3", third, orbit=(-135, -3), zoom=2),
        shot(dunes, "tank", "W:4", third, orbit=(-125, -3), zoom=0.7),
    )
    half, humps = (790, 480), (lane_x("humps"), 246.0, 0.3)
    save(
        "wireframe",
        shot(dunes, "car", "W:3 F", half, orbit=(-50, 12)),
        shot(course, "tank", "F 3", half, start=CREST, zoom=1),
    )
    wide = (1100, 620)
    save("basic", shot(course, "car", "M X", wide, start=humps, orbit=(-55, 20), zoom=2.4, hud=True))
    save("sprung", shot(course, "tank", "X 3", wide, start=CREST, zoom=1.2, hud=True))
    save("crest", *(shot(course, "tank", keys, half, start=CREST, zoom=1) for keys in ("M 3", "3")))
    hazards.main(str(FOLDER / "hazards.png"), pixels=240)
    route_picture.main()


if __name__ == "__main__":
    main()
