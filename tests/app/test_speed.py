"""What keeps the start quick and the benchmark honest. Nothing here is timed."""

import subprocess
import sys
import time

import pytest
from support import ROOT, Blind, environment, flat, session_on

from sim.app.input.script import parse_script
from sim.app.loop import MainLoop

LATER = "OpenGL.GL scipy shapely sim.navigation.planning sim.rally.laying sim.places.web sim.meshes.gltf"


def printed_by(code):
    return subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        check=True,
        env=environment(PYTHONPATH=str(ROOT)),
    ).stdout


@pytest.mark.graphics
def test_the_first_frame_loads_only_what_it_needs():
    flags = ["--headless", "--size", "64x64", "--terrain", "lakeland", "--screenshot", "a.png"]
    loaded = printed_by(f"import sys; from sim.app import main; main({flags}); print(*sys.modules)").split()
    assert "sim.render.scene" in loaded
    assert not {*LATER.split(), "sim.terrain.formats.loading"} & set(loaded)


@pytest.mark.parametrize("code", ["import sim; print(*dir(sim))", "from sim import *; print(*dir())"])
def test_the_librarys_names_can_be_listed_before_any_is_used(code):
    assert {"Fleet", "plan_route", "settle"} <= set(printed_by(code).split())


def test_the_benchmark_runs_as_many_ticks_as_a_slow_frame_lasts():
    class Slow(Blind):
        window = True
        finish = start_devices = facts = lambda _: {}

        def show(self, shot, filming):
            time.sleep(0.05)

    session = session_on(flat())
    figures = MainLoop(session, Slow(), parse_script("W:1")).run_timed(0.0)
    assert session.playback.frame.ticks == 60
    assert 0 < figures["frames"] <= 21 and 0 < figures["frames_per_second"] <= 20
