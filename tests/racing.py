"""A small map with one stage on it, and quick ways round that stage."""

from functools import cache

import numpy as np
from support import ROOT, person, session_on, shaped

import sim
from sim.app.loop import MainLoop
from sim.app.modes.race import Race
from sim.files import user_data_folder
from sim.rally.laying import lay_stage
from sim.rally.records import Records

RELEASED = ROOT / "tests" / "released"


def downs(size=130):
    return shaped(lambda x, y: 2 * np.sin(x / 19) * np.cos(y / 23), size)


@cache
def small_stage():
    return lay_stage(downs(), sim.load_vehicle("car"), 1)


def wait(race, ticks, throttle=0.0):
    for _ in range(ticks):
        race.advance(sim.Controls(throttle), assisted=False)


def put(race, x, y, yaw, vehicle=0):
    race.field.fleet.place(x, y, yaw, which=np.arange(len(race.field.fleet)) == vehicle)


def cross(race, gate, aside=0.0, backwards=False, step=None):
    """Put the user just before a gate's line, so many metres right of its middle, and drive over it."""
    x, y, yaw, _ = race.course.gates[gate]
    place = x + 1j * y + np.exp(1j * yaw) * (aside + (0.05j if backwards else -0.05j))
    put(race, place.real, place.imag, yaw + np.pi * backwards)
    for _ in range(14):
        step(sim.Controls(1)) if step else wait(race, 1, throttle=1)


def finish(race, dawdling=0):
    wait(race, dawdling + max(-round(race.clock * 60), 0))
    for gate in range(race.field.standings.next_gate[0], len(race.stage.gate_points)):
        cross(race, gate)
    assert race.finished
    return race


def lone_race(rivals=0):
    """With no program around it."""
    return Race(downs(), small_stage(), rivals, autopilot=False, records=Records(None, print))


def started(user=person, rivals=0, terrain=None):
    """The program, on the start line of the small stage."""
    app = MainLoop(session_on(terrain or downs(), profile=user(rivals=rivals, scenery="plain")), None)
    app.session.stages.start_at_once(1)
    return app


def new_race(**options):
    return started(**options).session.mode


def ghost_path(key):
    return user_data_folder() / "ghosts" / f"{key}.hillrun"
