from collections import deque

import numpy as np
import pytest
from support import flat, shaped

import sim

X, Y = np.meshgrid(*2 * [np.arange(-20.0, 20.1, 0.5)])


def test_a_brush_lifts_its_centre_by_the_amount_and_nothing_past_its_rim():
    terrain = sim.PerlinTerrain()
    before = terrain.height(X, Y)
    terrain.sculpt("raise", 0, 0, radius=8, amount=2)  # where four tiles meet
    change = terrain.height(X, Y) - before
    assert change[40, 40] == pytest.approx(2)
    assert not change[np.hypot(X, Y) > 9.5].any()
    assert change == pytest.approx(np.rot90(change), abs=1e-6)
    terrain.sculpt("lower", 0, 0, radius=8, amount=2)
    assert terrain.height(X, Y) == pytest.approx(before)


def test_smooth_and_flatten():
    terrain = shaped(lambda x, y: 0.2 * x + (x + y) % 2)
    for _ in range(3):
        terrain.sculpt("smooth", 100, 100, radius=12)
    assert terrain.height(np.arange(98, 103), 100) == pytest.approx(0.5 + 0.2 * np.arange(-2, 3), abs=0.03)
    terrain.sculpt("flatten", 100, 100, radius=12, level=7)
    assert terrain.height(100 + X / 8, 100 + Y / 8) == pytest.approx(7, abs=1e-5)


def test_undo_and_redo_take_whole_strokes_exactly():
    terrain = sim.PerlinTerrain()
    grounds = [terrain.height(X, Y)]
    for tool in ("raise", "smooth", "lower", "flatten"):
        with terrain.stroke():
            for x in (-9.3, 0.1, 7.7):
                terrain.sculpt(tool, x, x / 2, 6.5, 0.7)
        grounds.append(terrain.height(X, Y))
    for ground in grounds[-2::-1]:
        assert terrain.undo()
        assert np.array_equal(terrain.height(X, Y), ground)
    assert not terrain.undo()
    for ground in grounds[1:]:
        assert terrain.redo()
        assert np.array_equal(terrain.height(X, Y), ground)
    assert not terrain.redo()


def test_a_maps_corner_can_be_sculpted_and_the_array_is_left_alone():
    terrain = flat(20)
    terrain.sculpt("raise", 20, 0, 5, 1)
    terrain.sculpt("raise", -300, -300, 5, 1)
    assert terrain.height([20, 25, 0], [0, -5, 0]).tolist() == [1, 1, 0]
    assert not terrain.heights.any()


def test_edits_outlast_a_journey_of_50_km():
    terrain = sim.PerlinTerrain()
    terrain.sculpt("raise", 3, 3, 8, 5)
    edited = terrain.height(X, Y)
    for x in range(0, 51_200, 128):
        terrain.height(x, 0)
    assert np.array_equal(terrain.height(X, Y), edited)


@pytest.mark.parametrize(
    "bad", [{"tool": "dig"}, {"radius": 0}, {"radius": 1e6}, {"amount": np.nan}, {"x": np.inf}]
)
def test_a_bad_brush_is_named_and_changes_nothing(bad):
    terrain = sim.PerlinTerrain()
    with pytest.raises(sim.InputError, match=next(iter(bad))):
        terrain.sculpt(**{"tool": "raise", "x": 0, "y": 0} | bad)
    assert not terrain.undo()


def test_edits_far_apart_are_all_found_in_one_call_and_singly():
    terrain, places = sim.PerlinTerrain(), np.array([(-9e9, 9e9), (-31, -32), (5000, 64), (9e9, -7)])
    x, y = np.vstack([places, places + 100]).T
    before = terrain.height(x, y)
    for number, place in enumerate(places, 1):
        terrain.sculpt("raise", *place, radius=3, amount=number)
    assert terrain.height(x, y) - before == pytest.approx([1, 2, 3, 4, 0, 0, 0, 0])
    assert [terrain.height(*place) for place in places] == terrain.height(x, y)[:4].tolist()


def test_a_stroke_does_not_go_through_the_history_which_stays_within_its_bound(monkeypatch):
    class Unreadable(deque):
        def __iter__(self):
            raise AssertionError("this makes many strokes take quadratic time")

    monkeypatch.setattr("sim.terrain.edits.UNDO_TILES", 5)
    terrain = sim.PerlinTerrain()
    terrain.edits._undo = Unreadable()
    for _ in range(9):
        terrain.sculpt("raise", 16, 16)
        assert terrain.undo() and terrain.redo()
    assert sum(terrain.undo() for _ in range(9)) == 5
