"""Leaving out vertices and blocks of ground must save work, and change nothing that can be seen."""

from dataclasses import replace

import numpy as np
import pytest
from pixels import drawn_points, fast_only, scene_pixels
from support import session_on

import sim
from sim.render.camera.view import looking

pytestmark = pytest.mark.graphics


@fast_only
@pytest.mark.parametrize(("landscape", "most"), [("hills", 0.7), ("dunes", 0.9), ("lakeland", 0.9)])
def test_the_simplified_ground_looks_like_the_whole_mesh(screen, landscape, most, monkeypatch):
    from sim.render.ground import simplify

    session, renderer = session_on(sim.PerlinTerrain(7, landscape), "trike"), screen.compositor.renderer
    monkeypatch.setattr(renderer._scenery, "draw", lambda: None)  # their shade still lies on the ground
    x, y, _ = session.world.pose.position

    def look(view):
        renderer._ground._mesh._boxes = renderer._ground._mesh._middle = []  # so that it chooses again
        pixels, blocks = scene_pixels(screen, session, view), renderer._blocks
        triangles = sum(len(part.triangles) for part in blocks.near + blocks.far)
        return pixels, np.linalg.norm(drawn_points(screen, view) - view.origin - view.eye, axis=-1), triangles

    for step in range(2):
        session.world.place(x + 31.3 * step, y + 7.9 * step, 2.2 * step)
        session.playback.hold_still()
        session.view.camera.snap()
        view = session.look((960, 540)).view
        pixels, ranges, triangles = look(view)
        with monkeypatch.context() as patch:
            patch.setattr(simplify, "_UNSEEN_TINT", -1.0)
            whole_pixels, whole_ranges, whole_triangles = look(view)
        assert triangles < most * whole_triangles

        # Each pixel shows what the whole mesh has within two pixels of it. A crack would show what is behind.
        around = np.lib.stride_tricks.sliding_window_view(np.nan_to_num(whole_ranges, nan=1e9), (5, 5))
        assert (np.nan_to_num(ranges, nan=1e9)[2:-2, 2:-2] <= 1.02 * around.max(axis=(2, 3))).all()
        assert (abs(pixels - whole_pixels).max(axis=-1) > 6).mean() < 0.005


@fast_only
def test_ground_that_was_chosen_some_frames_ago_lacks_nothing(screen):
    session, renderer = session_on(sim.PerlinTerrain(7, "dunes"), "trike"), screen.compositor.renderer
    random, reused = np.random.default_rng(2), 0
    for x, y, yaw in random.uniform(-900, 900, (10, 3)):
        session.world.place(x, y, yaw)
        session.playback.hold_still()
        session.view.camera.snap()
        first = session.look((320, 180)).view
        pitch, turn = np.arcsin(first.axes[2, 2]), random.choice([-0.016, 0.016], 2)
        step = np.array([0.75 * np.cos(x), 0.75 * np.sin(x), 0.19])
        later = replace(first, eye=first.eye + step, axes=looking(yaw + turn[0], pitch + turn[1]))
        scene_pixels(screen, session, first, see_through=True)
        seen = renderer._ground._seen
        kept = scene_pixels(screen, session, later, see_through=True)
        reused += renderer._ground._seen is seen
        renderer._ground._mesh._boxes = renderer._ground._mesh._middle = []  # so that it chooses again
        assert (abs(kept - scene_pixels(screen, session, later, see_through=True)).max(axis=-1) > 2).sum() < 3
    assert reused > 6
