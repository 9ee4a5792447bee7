"""A small map with one stage on it, and quick ways round that stage."""

from functools import cache

import numpy as np
from support import ROOT, session_on, shaped

import sim
from sim.app.loop import MainLoop
from sim.app.rally.laying import lay_stage
from sim.app.settings.settings import Settings

RELEASED = ROOT / "tests" / "released"


def downs(size=130):
    return shaped(lambda x, y: 2 * np.sin(x / 19) * np.cos(y / 23), size)


@cache
def small_stage():
    return lay_stage(downs(), sim.load_vehicle("car"), 1)


def wait(race, ticks, throttle=0.0):
    for _ in range(ticks):
        race.step(sim.Controls(throttle))


def cross(race, gate, aside=0.0, backwards=False, step=None):
    """Put the user just before a gate's line, so many metres right of its middle, and drive over it."""
    x, y, yaw, _ = race.stage.course.gates[gate]
    place = x + 1j * y + np.exp(1j * yaw) * (aside + (0.05j if backwards else -0.05j))
    race.place(place.real, place.imag, yaw + np.pi * backwards)
    for _ in range(14):
        (step or race.step)(sim.Controls(1))


def finish(race, dawdling=0):
    wait(race, dawdling + max(-round(race.clock * 60), 0))
    for gate in range(race.standings.next_gate[0], len(race.stage.gate_points)):
        cross(race, gate)
    assert race.finished
    return race


def started(personal=True, rivals=0):
    """The program, on the start line of the small stage."""
    settings = Settings.of_user(print) if personal else Settings()
    settings.rivals, settings.scenery = rivals, "plain"
    app = MainLoop(session_on(downs(), settings=settings), None)
    app.rally.start_at_once(1)
    return app


def notices(app):
    return " ".join(notice.text for notice in app.session.notices.showing)
