"""The store of tiles, and the top camera's picture from them."""

import threading
import time

import numpy as np
import pytest
from pixels import at_points, fast_only, from_above, scene_pixels
from support import flat, session_on, shaped

from sim.jobs import Jobs
from sim.render.tiles.store import Tile, TileStore

HERE, FAR = Tile(0, 0, 0), Tile(0, 2, 0)


class Heights:
    """A style whose picture is the height in a tile's middle. It paints only when it is allowed to."""

    def __init__(self, allowed=0):
        self.allowed, self.painted = threading.Semaphore(allowed), []

    def __call__(self, terrain, tile):
        assert self.allowed.acquire(timeout=30)
        self.painted.append(tile)
        return np.array([terrain.height(*np.add(tile.corner, tile.side / 2))])


def frame(store, terrain, style, tiles):
    """The source and the picture of all that would be drawn."""
    store.follow(terrain)
    store.request(terrain, style, tiles)
    return [(quad.source, round(quad.picture[0])) for quad in store.quads([style], tiles, coarser=3)]


def settled(store, *asked):
    for _ in range(3000):
        shown = frame(store, *asked)
        if not store.busy:
            return shown
        time.sleep(0.01)
    pytest.fail("the painting did not end")


def test_a_frame_never_waits_and_coarser_or_else_finer_tiles_stand_in():
    store, terrain, style = TileStore(Jobs()), flat(), Heights(allowed=1)
    settled(store, terrain, style, [Tile(-1, 1, 0)])
    assert frame(store, terrain, style, [HERE.above(4)]) == []
    assert frame(store, terrain, style, [HERE]) == [(Tile(-1, 1, 0), 0)]
    style.allowed.release(2)
    settled(store, terrain, style, [HERE.above(3)])
    assert frame(store, terrain, style, [HERE]) == [(HERE.above(3), 0)]
    assert store.busy
    style.allowed.release()
    assert settled(store, terrain, style, [HERE]) == [(HERE, 0)]


def test_an_edit_repaints_only_the_tiles_near_it_and_the_old_picture_stays_meanwhile():
    store, terrain, style = TileStore(Jobs()), flat(400), Heights(allowed=2)
    settled(store, terrain, style, [HERE, FAR])
    terrain.sculpt("raise", 64, 64, amount=3)
    assert frame(store, terrain, style, [HERE, FAR]) == [(HERE, 0), (FAR, 0)]
    terrain.sculpt("raise", 64, 64, amount=2)  # while the first edit is being painted
    frame(store, terrain, style, [HERE, FAR])
    style.allowed.release(9)
    assert settled(store, terrain, style, [HERE, FAR]) == [(HERE, 5), (FAR, 0)]
    assert style.painted == [HERE, FAR, HERE, HERE]


def test_a_tile_that_was_begun_on_other_ground_is_never_shown():
    store, style, high = TileStore(Jobs()), Heights(), shaped(lambda x, y: 7)
    frame(store, flat(), style, [FAR])
    time.sleep(0.05)
    frame(store, high, style, [HERE])
    style.allowed.release(9)
    settled(store, high, style, [HERE])
    assert settled(store, high, style, [FAR]) == [(FAR, 7)]


def test_a_full_store_forgets_the_oldest_tiles_that_are_not_wanted():
    store, terrain, style = TileStore(), flat(), Heights(allowed=9999)
    for column in range(1, 1500):
        frame(store, terrain, style, [HERE, Tile(0, column, 0)])
    assert style.painted.count(HERE) == 1
    assert store.picture(style, FAR) is None


@pytest.mark.graphics
@fast_only
def test_from_far_above_a_small_pond_and_a_hills_shadow_show_in_their_places(screen):
    terrain = flat(1000)
    terrain.water_level = -1.0
    session = session_on(terrain, start=(500, 500, 0))
    view, places = from_above(session, 450, size=400), [(850, 700, 0), (850, 660, 0), (535, 200, 0)]
    before = at_points(scene_pixels(screen, session, view), view, places)
    terrain.sculpt("lower", 850, 700, radius=12, amount=6)  # smaller than the clipmap's cells there
    scene_pixels(screen, session, view)  # or one box would hold both edits
    terrain.sculpt("raise", 478, 200, radius=28, amount=60)  # its shadow falls on the next tile
    pond, beside, shadow = at_points(scene_pixels(screen, session, view), view, places)
    assert (before[0].argmax(), pond.argmax()) == (1, 2)
    assert (beside == before[1]).all()
    assert shadow.sum() < 0.85 * before[2].sum()


@pytest.mark.graphics
def test_from_far_above_no_seam_shows_between_tiles(screen, monkeypatch):
    from sim.render.tiles import overview

    def paint(style, terrain, tile):
        return np.full((129, 129, 4), 120 if tile.column % 2 else 0, np.uint8)

    monkeypatch.setattr(overview.Sunlit, "__call__", paint)
    session = session_on(flat(1000), start=(500.3, 500.3, 0))
    for middle in np.arange(4) * 0.27:
        view = from_above(session, 200, size=400, middle=(middle, middle))
        clear_of_the_car = scene_pixels(screen, session, view)[:, np.r_[:170, 230:400], 0]
        assert not np.ptp(clear_of_the_car, axis=0).any()  # each column of tiles is of one colour
