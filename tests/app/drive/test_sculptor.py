"""Strokes under the mouse."""

import numpy as np
import pytest
from support import flat, play, session_on

from sim.app.loop import MainLoop

SIZE = 400, 400


def dragged(places, updates_a_frame, places_a_frame=1):
    """Level ground after the mouse, seen from above, has been dragged through these places."""
    session = play(session_on(flat(), start=(100, 100, 0)), "P E 7 [ [ [ [ [ = = = =")
    inputs, view = MainLoop(session, None).user, session.look(SIZE).view
    for number, (x, y) in enumerate(places):
        inputs.point(tuple(view.to_pixels(np.array([x, y, 0.0])) / SIZE), (0, 0))
        inputs.press("LeftButton")
        if updates_a_frame and number % places_a_frame == 0:
            for _ in range(updates_a_frame):
                session.update(inputs.controls())
            session.sculptor.aim(view)
    inputs.release("LeftButton")
    return session.world.terrain


@pytest.mark.parametrize("updates", [1, 4, 8])
def test_a_quick_drag_leaves_one_even_ridge_at_any_frame_rate(updates):
    terrain = dragged([(x, 95) for x in range(84, 117, updates)], updates)
    ridge = terrain.height(np.arange(88, 113), 95)
    # 1 m an update under a brush of radius 1.5 m, whose section has that area, rising 0.6 m/s at its centre.
    assert ridge == pytest.approx(1.5 * 0.6 / 60, rel=0.15)
    assert terrain.undo() and not terrain.edits


def test_a_stroke_follows_a_bend_made_within_one_frame():
    terrain = dragged([(90, 90), (110, 90), (110, 110)], 8, places_a_frame=2)
    assert terrain.height([100, 110], [90, 100]).min() > 0 == terrain.height(100, 100)


def test_a_flick_between_two_frames_still_leaves_its_line():
    assert dragged([(90, 95), (110, 95)], 0).height(np.arange(91, 110), 95).min() > 0
