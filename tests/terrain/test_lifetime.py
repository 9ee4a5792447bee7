"""Copying ground, dropping it, and telling when it has changed."""

import copy
import gc
import pickle
import weakref

import pytest
from support import Shifted, flat

import sim
from sim.terrain.edits import EVERYWHERE, Edits
from sim.terrain.ground import working_copy
from sim.terrain.watch import GroundWatch

GROUNDS = {
    "endless": lambda: sim.PerlinTerrain(7, "lakeland"),
    "map": lambda: sim.HeightMap([[0, 1, 2], [1, 3, 2], [0, 0, 5]], 40, scenery="forest"),
    "subclass": lambda: Shifted(flat(), 3, 4),
}


def answers(terrain):
    """From each part that a terrain delegates to."""
    return (
        terrain.height(30.3, 31.1),
        terrain.surface(30, 30),
        terrain.obstacles(0, 0, 80, 80).tolist(),
        terrain.raycast([30, 30, 900], [0.01, 0, -1]),
        terrain.mesh(28, 28, 31, 31).colours.tolist(),
        terrain.to_map(1, 2),
    )


@pytest.mark.parametrize("ground", GROUNDS)
def test_ground_that_is_dropped_is_freed_at_once(ground):
    gc.disable()
    try:
        terrain, watch = GROUNDS[ground](), GroundWatch()
        terrain.sculpt("raise", 30, 30)
        answers(terrain), watch.catch_up(terrain)
        sim.World(terrain, sim.load_vehicle("car"), 30, 30).step(sim.Controls(1))
        kept = [weakref.ref(each) for each in (terrain, terrain.edits, working_copy(terrain))]
        del terrain
        assert [each() for each in kept] == [None] * 3
    finally:
        gc.enable()


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize(
    "copied", [working_copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]
)
def test_a_copy_gives_the_same_answers_and_then_goes_its_own_way(ground, copied):
    terrain = GROUNDS[ground]()
    terrain.sculpt("raise", 30, 30)
    before, twin = answers(terrain), copied(terrain)
    assert answers(twin) == before
    twin.sculpt("lower", 30, 30, amount=3)
    twin.scenery, twin.water_level = "desert", 500.0
    assert answers(terrain) == before
    assert twin.surface(30, 30) == "water" and twin.height(30, 30) == pytest.approx(
        terrain.height(30, 30) - 3
    )


def test_a_watch_tells_each_change_once_and_where_it_was():
    terrain, watch = flat(), GroundWatch()
    assert [watch.catch_up(terrain), watch.catch_up(terrain)] == [EVERYWHERE, None]
    terrain.sculpt("raise", 50, 60, radius=4)
    terrain.sculpt("raise", 90, 60, radius=2)
    assert watch.stale(terrain) == watch.catch_up(terrain) == (46, 56, 93, 65)
    assert watch.stale(terrain) is GroundWatch(terrain).stale(terrain) is None
    assert pickle.loads(pickle.dumps(watch)).stale(terrain) == EVERYWHERE
    for name, value in ("scenery", "forest"), ("water_level", 1.0), ("edits", Edits()):
        setattr(terrain, name, value)
        assert [watch.catch_up(terrain), watch.catch_up(terrain)] == [EVERYWHERE, None]
    assert [watch.catch_up(terrain, size) for size in (1, 1, 2)] == [EVERYWHERE, None, EVERYWHERE]
    assert all(
        watch.catch_up(flat()) == EVERYWHERE for _ in range(3)
    )  # though one may take another's address
