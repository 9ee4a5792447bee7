"""The large map: handling it, its tiles, and its picture."""

import math
from pathlib import Path

import numpy as np
import pytest
from pixels import fast_only
from support import TALL_TRIKE, finish_jobs, flat, play, session_on, shaped

import sim
from sim.app.document.destinations import Destination
from sim.app.loop import MainLoop
from sim.app.ui.map.styles import Tint, shaded_relief, topographic
from sim.app.ui.map.viewport import Viewport
from sim.render.tiles.store import Tile
from sim.terrain.georeference import Affine, Georeference


class Hands:
    """A user at the open map."""

    def __init__(self, terrain, start=(100, 60, 0)):
        self.session = session_on(terrain, start=start)
        app = MainLoop(self.session, None)
        self.user, self.map, self.navigator = app.user, app.session.map, self.session.navigator
        self.hold("Z")

    def hold(self, key, updates=0):
        self.user.press(key)
        for _ in range(updates):
            self.session.update(self.user.controls())
        self.user.release(key)

    def point(self, *ground):
        self.user.point(tuple(self.map.viewport.to_pixels(ground) / self.map.size), (0, 0))

    def colour(self, picture, *ground):
        x, y = self.map.viewport.to_pixels(ground).astype(int)
        return picture[y - 3 : y + 4, x - 3 : x + 4].mean(axis=(0, 1))


def with_a_lake():
    """In the north-east."""
    terrain = shaped(lambda x, y: -6 * np.exp(-((x - 50) ** 2 + (y - 50) ** 2) / 900))
    terrain.water_level = -1
    return terrain


def test_a_click_plans_and_a_drag_pans_with_the_ground_under_the_pointer():
    hands = Hands(flat())
    hands.point(120, 130)
    hands.user.press("LeftButton")
    hands.user.point((0.3, 0.6), (0, 0))
    hands.user.release("LeftButton")
    assert hands.map.aim == pytest.approx((120, 130))
    assert hands.navigator.journey is None

    hands.user.scroll(3)
    assert hands.map.aim == pytest.approx((120, 130))
    assert hands.map.viewport.span == pytest.approx(224 / 1.3**3)
    hands.hold("LeftButton")
    assert hands.navigator.leg.end[:2] == pytest.approx((120, 130), abs=0.5)


@pytest.mark.parametrize(
    "keys", [("Up", "D", "=", "Enter", "I"), ("StickUp", "StickRight", "PadRB", "PadA", "PadRight")]
)
def test_keys_and_a_gamepad_pan_zoom_and_pick_while_the_drive_waits(keys):
    hands = Hands(flat())
    for key in keys[:4]:
        hands.hold(key, 12)
    x, y, _ = hands.navigator.leg.end
    assert (x, y) == pytest.approx(hands.map.viewport.centre, abs=0.5)
    assert min(x, y) > 110
    assert hands.map.viewport.span < 200
    assert hands.session.world.time == 0
    hands.hold(keys[4], 5)
    assert hands.session.panel is None
    assert hands.session.world.speed > 0


def test_a_right_click_jumps_to_the_nearest_place_that_is_passable():
    hands = Hands(with_a_lake())
    hands.hold("Z", 3)
    hands.hold("Z")
    hands.point(150, 150)
    hands.hold("RightButton")
    world = play(hands.session, ":0.05").world
    x, y, _ = world.pose.position
    assert 30 < math.dist((x, y), (150, 150)) < 45  # the water is 0.8 m deep at 33 m
    assert sim.passability(world.terrain, world.vehicle, x, y) > 0
    assert hands.session.panel is None
    assert math.isnan(hands.session.playback.breadcrumbs.points[-2][0])  # no trail joins the two places


def test_the_open_map_goes_along_to_other_ground():
    hands = Hands(flat())
    hands.session.travel.go(Destination(sim.PerlinTerrain(), start=(5000, -700, 0)))
    hands.hold("K", 1)
    assert hands.map.aim == pytest.approx((5000, -700))


def test_a_jump_with_nowhere_to_stand_says_so():
    hands = Hands(flat())
    hands.session.world.terrain.water_level = 5
    hands.hold("J")
    assert "nowhere within 400 m" in hands.session.notices.showing[-1].text
    assert hands.session.panel is hands.map


@pytest.mark.parametrize("size", [(320, 200), (1280, 720), (3840, 2160), (900, 1600)])
def test_tiles_cover_the_view_sharply_at_every_zoom_and_fit_the_texture(size):
    view = Viewport(None, (-12_345.0, 678.0), size)
    for span in np.geomspace(50, 60_000, 40):
        view.span = span
        tiles = view.tiles()
        corners = np.array([tile.corner for tile in tiles])
        assert (corners.min(axis=0) <= view.to_ground((0, size[1]))).all()
        assert (corners.max(axis=0) + tiles[0].side >= view.to_ground((size[0], 0))).all()
        assert tiles[0].step / view.scale <= 1.7 * max(size[1] / 900, 1)
        assert 2 * len(tiles) <= 21**2


@pytest.mark.parametrize(
    ("style", "level"), [(topographic, -2), (topographic, 0), (topographic, 5), (shaded_relief, 2)]
)
def test_neighbouring_tiles_meet_without_a_seam(style, level):
    terrain = sim.PerlinTerrain(seed=3, scenery="forest")
    here, east, north = (style(terrain, Tile(level, *at)).astype(int) for at in ((-1, -1), (0, -1), (-1, 0)))
    assert abs(here[:, -1] - east[:, 0]).max() <= 2
    assert abs(here[-1] - north[0]).max() <= 2


def test_the_tint_is_the_passability_for_this_vehicle():
    terrain = shaped(lambda x, y: (x + 100) ** 2 / 180)
    opacities = []
    for vehicle in map(sim.load_vehicle, (TALL_TRIKE, "tank")):
        row = Tint(vehicle)(terrain, Tile(0, 0, 0))[64, 4::4]
        shares = sim.passability(terrain, vehicle, np.arange(4.0, 129, 4), 64)
        assert ((row[:, 3] > 0) == (shares < 1)).all()
        assert ((row[:, 1] < 100) == (shares == 0)).all()
        opacities.append(np.count_nonzero(row[:, 3]))
    assert opacities[0] > opacities[1] > 0


@fast_only
def test_in_a_window_the_relief_and_then_the_tint_come_roughly_first(screen, monkeypatch):
    hands, tiles, asked = Hands(with_a_lake()), screen.compositor.renderer.tiles, []
    monkeypatch.setattr(tiles, "in_background", True)
    monkeypatch.setattr(tiles, "request", lambda _, style, wanted: asked.append((style, wanted[0].level)))
    hands.hold("T")
    hands.session.picture(screen)
    car, level = hands.session.world.vehicle, hands.map.viewport.level
    assert asked == [(topographic, level + 3), (Tint(car, rough=True), level), (Tint(car), level)]


def test_the_picture_shows_water_edits_the_tint_and_the_route_in_their_places(screen):
    hands = Hands(with_a_lake())
    before = hands.session.picture(screen)
    assert hands.colour(before, 150, 150).argmax() == 2
    assert [hands.colour(before, *at).argmax() for at in ((150, 50), (90, 150))] == [1, 1]

    hands.session.world.terrain.sculpt("raise", 150, 90, radius=20, amount=6)
    hands.navigator.go_to((100, 170))
    after = hands.session.picture(screen)
    assert (
        hands.colour(after, 143, 97).sum() > hands.colour(after, 157, 83).sum() + 60
    )  # lit from the north-west
    assert hands.colour(after, 100, 140)[2] > hands.colour(before, 100, 140)[2] + 20

    hands.hold("T")
    tinted = hands.session.picture(screen)
    assert hands.colour(tinted, 150, 150)[0] > hands.colour(after, 150, 150)[0] + 30
    assert hands.colour(tinted, 90, 150) == pytest.approx(hands.colour(after, 90, 150))


@fast_only
def test_driving_times_lie_in_bands_round_the_vehicle_and_follow_a_change_of_vehicle(screen):
    hands = Hands(with_a_lake(), start=(10, 10, 0))
    plain = hands.session.picture(screen)
    hands.hold("R", updates=1)
    shown = hands.session.picture(screen)
    near, far, lake = (hands.colour(shown, *at) for at in ((100, 60), (190, 190), (150, 150)))
    assert (
        near[0] > hands.colour(plain, 100, 60)[0] + 40
        and lake.sum() < hands.colour(plain, 150, 150).sum() - 40
    )
    assert near[1] - near[0] > far[1] - far[0] + 15  # yellow for up to 15 s, and then orange
    by_car = hands.map.questions.times.value.seconds(190, 190)
    hands.hold("V", updates=1)
    assert hands.map.questions.times.value.seconds(190, 190) > by_car + 3
    hands.hold("R", updates=1)
    assert hands.colour(hands.session.picture(screen), 100, 60) == pytest.approx(hands.colour(plain, 100, 60))


@fast_only
def test_a_dropped_track_is_coloured_by_what_stops_the_vehicle_even_if_it_cannot_be_raced(screen):
    hands = Hands(with_a_lake())
    Path("line.csv").write_text("x,y\n150,40\n150,210\n")
    MainLoop(hands.session, None).commands.open_files("line.csv")
    assert "leaves the map" in finish_jobs(hands.session).told
    if hands.session.panel is not hands.map:
        hands.hold("Z")
    hands.hold("C", updates=1)
    hands.session.picture(screen)
    hands.map.viewport.look_at((100, 100))
    picture = hands.session.picture(screen)
    for y, colour in (90, (0x2F, 0xD0, 0x5A)), (150, (0x35, 0xA7, 0xFF)):
        column, row = hands.map.viewport.to_pixels((150, y)).astype(int)
        assert picture[row, column].tolist() == pytest.approx(colour, abs=25)
    hands.hold("Backspace", updates=1)
    assert hands.map.questions.check.value is None


@fast_only
def test_the_words_give_the_place_the_distance_and_the_autopilot(words_on_screen):
    terrain = shaped(lambda x, y: 500 + 0.05 * x)
    terrain.georeference = Georeference(Affine(1e-5, 0, -70, 0, 1e-5, 44), "EPSG:4326")
    hands = Hands(terrain)
    words_on_screen(hands.session)  # the map learns the picture's size
    hands.point(100, 150)
    hands.hold("LeftButton")
    hands.point(140, 150)
    words = set(words_on_screen(hands.session))
    assert {"Height 502.0 m", "x 140 m, y 150 m", "69.99860° W, 44.00150° N", "90 m to go"} <= words
    hands.hold("I")
    assert {"Autopilot on", "90 m to go"} <= set(words_on_screen(hands.session))


@pytest.mark.parametrize("style", [shaded_relief, topographic])
@pytest.mark.parametrize("level", [0, 2])
def test_the_maps_show_roads_houses_and_lakes(style, level):
    terrain, tile = flat(), Tile(level, 0, 0)
    terrain.add_road([(0, 24), (128, 24)], 4)
    terrain.add_building([(16, 48), (32, 48), (32, 64), (16, 64)])
    terrain.add_lake([(64, 56), (112, 56), (112, 104), (64, 104)])
    x, y = (np.array([(64, 24), (24, 56), (88, 80), (40, 100)]) / tile.step).astype(int).T
    road, house, lake, grass = style(terrain, tile)[y, x, :3].astype(int)
    assert np.ptp(road) < 25 and house[0] > house[1] + 30 and lake[2] > lake[0] + 40 and grass.argmax() == 1
