"""Make the pictures in docs/pictures from the program itself: all of them, or those that are named.

Usage: python -m scripts.pictures [NAME...]
"""

import math
import os
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import sim
from examples import hazards
from scripts import route_picture
from sim.app.clips.webp import WebpEncoder
from sim.app.document.destinations import Destination
from sim.app.input.script import parse_script
from sim.app.loop import MainLoop
from sim.app.platform.screen import Screen
from sim.app.profile import Profile
from sim.app.session import Session
from sim.terrain.construction import add_ramp
from sim.terrain.proving_ground import lane_x

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "pictures"
CREST = lane_x("crest"), 246.0, 0.0
HALF, THIRD, PAGE = (790, 480), (520, 400), (900, 600)


def ground(landscape, scenery):
    return sim.PerlinTerrain(landscape=landscape, scenery=scenery)


def session_on(terrain, vehicle, start=None, orbit=None, hud=False):
    """`orbit` is as for the flag."""
    session = Session(
        Destination(terrain, start=start), sim.load_vehicle(vehicle), "sprung", Profile.scripted()
    )
    session.drive.view.hud = hud
    session.drive.view.hide_help()
    if orbit:
        yaw, pitch, zoom = orbit
        session.drive.view.hold_orbit(math.radians(yaw), math.radians(pitch), zoom)
    return session


def driver(session, screen, script):
    session.running = True
    return MainLoop(session, screen, parse_script(script))


def shot(size, script, *scene, **options):
    """The last frame of a script."""
    session = session_on(*scene, **options)
    with Screen(size, "high", headless=True) as screen:
        driver(session, screen, script).run_headless()
        with session.notices.hidden():
            return screen.picture(session.look(screen.size))


def save(name, *panels):
    gap = np.full((len(panels[0]), 6, 3), 255, np.uint8)
    row = np.hstack([part for panel in panels for part in (gap, panel)][1:])
    Image.fromarray(row).save(FOLDER / f"{name}.jpg", quality=84, subsampling=0, optimize=True)


def drive():
    session = session_on(ground("lakeland", "forest"), "car", (388, -336, math.radians(271)), (22, 12, 1))
    WebpEncoder.quality = 60  # which keeps it under 3 MB
    with Screen((800, 450), "high", headless=True) as screen:
        driver(session, screen, "W:2.8").run_headless()
        loop = driver(session, screen, "W:4.4")
        with session.filming.to(FOLDER / "drive.webp"):
            loop.run_headless()


def vehicles():
    save(
        "vehicles",
        shot(THIRD, "W:2 W+D:0.3", ground("lakeland", "forest"), "trike", orbit=(84, 8, 1.35)),
        shot(THIRD, "W:2 W+D:0.3", ground("mountains", "alpine"), "car", orbit=(-130, 10, 1.35)),
        shot(THIRD, "W:4", ground("dunes", "desert"), "tank", orbit=(-125, 10, 1.15)),
    )


def sceneries():
    start = ground("lakeland", "forest").start()
    grounds = (ground("lakeland", name) for name in ("forest", "alpine", "desert"))
    save("sceneries", *(shot(THIRD, ":0.1", each, "car", start, (12, 11, 0.55)) for each in grounds))


def countryside():
    terrain = sim.PerlinTerrain(7, "countryside")
    places = [
        ("car", (356.3, -1136.2, -1.92), (-8, 12, 0.8)),
        ("trike", (1397.5, 951.3, -1.18), (35, 16, 0.6)),
        ("tank", (-2563.2, 496.9, -0.46), (-20, 27, 0.35)),
    ]
    save("countryside", *(shot(THIRD, "W:1", terrain, *place) for place in places))


def place():
    """From SRTM and an extract of Andorra, served as tiles on this machine. It asks no live service."""
    if not all(f"HILLDRIVE_{name}_URL" in os.environ for name in ("ELEVATION", "FEATURES")):
        print("place.jpg is left as it is: it needs HILLDRIVE_ELEVATION_URL and HILLDRIVE_FEATURES_URL")
        return
    terrain = sim.load_place("42.556, 1.5335")
    terrain.credits = ("SRTM by NASA and USGS", "© OpenMapTiles © OpenStreetMap contributors")
    save("place", shot((1100, 620), "W:1", terrain, "car", (3632.0, 2248.8, 1.55), (-6, 20, 0.3)))


def wireframe():
    save(
        "wireframe",
        shot(HALF, "W:3 F", ground("dunes", "plain"), "car", orbit=(-50, 27, 1)),
        shot(HALF, "F 3", sim.proving_ground(), "tank", CREST),
    )


def rally():
    session = session_on(ground("countryside", "forest"), "car", hud=True)
    terrain, (x, y, yaw) = session.document.terrain, session.document.terrain.start()
    here, ahead = complex(x, y), 1j * np.exp(1j * yaw)
    add_ramp(terrain, here + 20 * ahead, ahead)
    session.map.build(None)
    for gate in (here - 50 * ahead, 565 + 355j, 490 + 325j, 500 + 250j, 600 + 290j, 690 + 270j, 760 + 420j):
        session.editor.add(gate, 12.0)
    session.editor.rename("Village leap")
    session.map.viewport.show(np.array([(330, 255), (760, 480)]))
    with Screen((840, 540), "high", headless=True) as screen, session.notices.hidden():
        session.map.pointer = 0.0, 0.0
        plan = screen.picture(session.look(screen.size))
        session.editor.race()
        driver(session, screen, ":1").run_headless()
        save("rally", plan, screen.picture(session.look(screen.size)))


def lesson():
    course, before_crest = sim.proving_ground(), (CREST[0], CREST[1] - 1.6, 0.0)

    def page(number, seconds=0):
        return shot(PAGE, "J " * number + f":{seconds}", course, "car")

    save("cell", page(1, 2.5), page(4, 3.6))
    save("basic", page(7), page(8))
    save("crest", *(shot(HALF, keys, course, "tank", CREST) for keys in ("M 3", "3")))
    save("sprung", shot((1280, 720), "X 3", course, "tank", before_crest, hud=True))


def maps():
    hazards.main(str(FOLDER / "hazards.png"), pixels=240)
    route_picture.main()


if __name__ == "__main__":
    makers = drive, vehicles, sceneries, countryside, place, wireframe, rally, lesson, maps
    pictures = {each.__name__: each for each in makers}
    if set(sys.argv[1:]) - set(pictures):
        sys.exit(f"the names are {', '.join(pictures)}")
    for name in sys.argv[1:] or pictures:
        pictures[name]()
