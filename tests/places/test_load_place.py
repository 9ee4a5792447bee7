"""`load_place`, against services of our own on loopback."""

import gzip
import os
import sys
import time
from email.utils import formatdate

import numpy as np
import pytest
import shapely
import valley
from services import Services

import sim
from sim.files import user_cache_folder
from sim.places import cache, elevation, web
from sim.terrain.backdrop import backdrop_heights
from sim.terrain.scenery.surfaces import SNOW

pytest.importorskip("pyogrio")
WHERE = "46.5, 11.02"
PAGE = b"<!DOCTYPE html><title>Log in</title>"


def serve_valley(serve, centre=valley.HERE, **keywords):
    return serve(
        valley.heights_at(centre), valley.tiles_at(centre), valley.TOWNS, **{"pixels": 64} | keywords
    )


@pytest.fixture
def bare(serve, monkeypatch):
    """Small tiles of heights and no features, which spares a test the second that reading those takes."""
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    return serve_valley(serve)


def once(services, start, answer, times=1):
    """Answer so for the first requests whose path begins so."""
    left = [times]

    def mischief(handler):
        with services.lock:
            chosen = handler.path.startswith(start) and left[0] > 0
            left[0] -= chosen
        return chosen and answer(handler)

    services.mischief = mischief


@pytest.mark.parametrize(
    "centre", [valley.CORNER, (179.9995, -16.8), (-70.3, 69.0)], ids=["alps", "date line", "arctic"]
)
def test_a_place_has_its_heights_streets_houses_water_and_woods_where_they_are(serve, centre):
    serve_valley(serve, centre, pixels=512)
    terrain = sim.load_place(f"{centre[1]}, {centre[0]}", 1600)

    def at(points):
        return valley.on(terrain, points, centre)

    assert terrain.extent == pytest.approx((1600, 1600))
    assert np.ravel(at([(0, 0), (500, -400)])) == pytest.approx([800, 1300, 800, 400], abs=0.3)
    probes = np.array([(600, 700), (-600, 200), (500, -600)])
    assert terrain.height(*at(probes)) == pytest.approx(valley.relief(*probes.T), abs=0.15)
    for road in (valley.STREET, valley.SIDE_STREET, valley.HAIRPINS):
        assert np.mean(terrain.surface(*at(road)) == "asphalt") > 0.99 and not terrain.solid(*at(road)).any()
    assert "asphalt" not in terrain.surface(*at([(400, -300), (400, -200)]))  # a tunnel and a railway
    assert [each.height for each in terrain.features if each.kind == "building"] == [11] * 6
    assert terrain.solid(*at([each.centroid.coords[0] for each in valley.HOUSES])).all()
    assert (terrain.water_depth(*at([(-350, -340), (-350, -250), (-350, -420)])) > 1).tolist() == [1, 0, 0]
    trees = terrain.obstacles(0, 0, 1600, 1600)[:, :2] - 800
    assert (
        len(trees) > 5000 and trees[:, 1].min() > 295 and not (abs(trees - (0, 460)).max(axis=1) < 55).any()
    )

    x, y, yaw = terrain.start()
    assert terrain.surface(x - 30 * np.sin(yaw), y + 30 * np.cos(yaw)) == terrain.surface(x, y) == "asphalt"
    assert np.hypot(x - 800, y - 800) < 100 and terrain.land.road_name(x, y) == "Hauptstraße"
    assert {each[:2] for each in terrain.labels} == {
        ("Talheim", "village"),
        ("Horn", "peak"),
        ("Ringsee", "lake"),
    }
    assert [line.split()[:2] for line in terrain.credits] == [["©", "Mapterhorn,"], ["OpenFreeMap", "©"]]
    summit = backdrop_heights(terrain.backdrop, np.array([12_800.0]), np.array([800.0]))
    assert summit == pytest.approx(valley.relief(12_000, 0), abs=25)
    assert not terrain.undo()
    high_ground = terrain.land.cover(*np.array([[-5000.0], [0.0], [2000.0], [0.0]]))
    assert (high_ground.surface() == SNOW) == (centre[1] > 60)


def test_the_autopilot_keeps_to_streets_that_the_tiles_have_cut_and_left_unjoined(serve):
    serve_valley(serve)
    terrain, car = sim.load_place("Talheim", 1600), sim.load_vehicle("car")
    assert terrain.name == "Talheim, Upper Vale, Nowhere" and "46.5000° N, 11.0200° E" in terrain.notes[0]
    assert "Talhof" in terrain.notes[-1]
    start, goal = np.transpose(valley.on(terrain, [(107, -100), (-90, 64)]))
    world = sim.World(terrain, car, *start, 0.0, gravity="vertical")
    pilot, surfaces = sim.Autopilot(sim.plan_route(terrain, car, (*start, 0.0), goal)), []
    while not (pilot.arrived or pilot.stuck):
        world.step(pilot.controls(world))
        surfaces.append(world.pose.position[:2])
    assert pilot.arrived and np.mean(terrain.surface(*np.transpose(surfaces)) == "asphalt") > 0.9


def test_a_place_opens_again_with_no_network_and_its_save_with_no_cache(serve, monkeypatch, tmp_path):
    services = serve_valley(serve)
    first = sim.load_place("Talheim", 1000)
    sim.save_terrain(first, "kept.hilldrive")
    services.__exit__()
    again = sim.load_place("talheim ", 1000)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    x, y = np.random.default_rng(1).uniform(0, 1000, (2, 2000))
    for other in (again, sim.load_terrain("kept.hilldrive")):
        assert np.array_equal(other.height(x, y), first.height(x, y))
        assert np.array_equal(other.obstacles(0, 0, 1000, 1000), first.obstacles(0, 0, 1000, 1000))
        assert (other.credits, other.labels, other.start(), other.name) == (
            first.credits,
            first.labels,
            first.start(),
            first.name,
        )
        assert np.array_equal(other.backdrop[1].heights, first.backdrop[1].heights)
    with pytest.raises(sim.InputError, match=r"search service at 127.0.0.1:\d+ cannot be reached"):
        sim.load_place("Talheim")
    with pytest.raises(sim.InputError, match=r"elevation service .* cannot be reached"):
        sim.load_place(WHERE)


def test_each_part_has_the_finest_zoom_that_there_is_of_it(bare):
    def ripples(x, y):
        return 500 + 2 * np.sin(x * 2 * np.pi / 30)

    bare.heights, bare.pixels = valley.heights_at(shape=ripples), 512
    bare.finest = lambda z, x, y: 15 if (x + 1) / 2**z * 360 - 180 > 11.031 else 12
    terrain = sim.load_place("46.5, 11.03", 600)
    assert 1.5 < terrain.spacing[0] < 1.8 and not bare.paths("/heights/17")
    east = np.arange(880.0, 1040)
    assert terrain.height(*valley.on(terrain, np.outer(east, (1, 0)))) == pytest.approx(
        ripples(east, 0), abs=0.15
    )
    assert terrain.height_range == pytest.approx((498, 502), abs=0.2)  # no hole where only zoom 12 is


def test_a_road_is_left_as_it_lies_where_there_is_lidar_and_graded_where_there_is_none(serve):
    def saw(x, y):
        return 500 + 0.25 * abs(x % 200 - 100)

    street = [("transportation", shapely.LineString([(-900, 30), (900, 30)]), {"class": "primary"})]
    serve(
        valley.heights_at(valley.CORNER, saw),
        valley.tiles_at(valley.CORNER, street),
        finest=lambda z, x, y: 15 if x / 2**z * 360 - 180 > valley.CORNER[0] else 12,
    )
    terrain, grades = sim.load_place("{1}, {0}".format(*valley.CORNER), 1600), []
    for first in (-700, 300):
        heights = terrain.height(
            *valley.on(terrain, [(x, 30) for x in range(first, first + 400, 10)], valley.CORNER)
        )
        grades.append(abs(np.diff(heights)).max() / 10)
    assert grades == pytest.approx([0.155, 0.25], abs=0.02)


def test_a_redirection_is_followed_without_reading_its_body(bare):
    def redirect(handler):
        handler.answer(302, Location=handler.path, Content_Length=10**9)
        time.sleep(1)
        return True

    once(bare, "/search", redirect)
    assert sim.load_place("Talheim", 400).height(200, 100) == pytest.approx(800, abs=3)
    assert bare.asked[1][0] - bare.asked[0][0] < 0.9


def test_an_absent_tile_takes_its_parent_s_heights(bare):
    bare.finest = 9
    assert sim.load_place(WHERE, 600).height(300, 100) == pytest.approx(800, abs=40)


def test_a_coast_has_a_sea_and_a_polder_has_none(serve):
    street = [("transportation", valley.STREET, {"class": "primary"})]
    serve(
        valley.heights_at(shape=lambda x, y: np.clip(0.05 * (y + 200), 0, 50)),
        valley.tiles_at(shapes=street),
        pixels=512,
    )
    coast = sim.load_place(WHERE, 1000)
    assert coast.water_level == 0 and coast.water_depth(500, 100) > 2 and coast.water_depth(500, 400) == 0
    serve(
        valley.heights_at(shape=lambda x, y: np.clip(0.05 * (y - 200), -3, 50)),
        valley.tiles_at(shapes=street),
        pixels=64,
    )
    assert sim.load_place(WHERE, 1100).water_level is None


@pytest.mark.parametrize("sea", [np.nan, 0.0], ids=["no tile", "a flat tile"])
def test_open_sea_is_refused(bare, sea):
    bare.heights = lambda lon, lat: lon * 0 + sea
    with pytest.raises(sim.InputError, match=r"30.0000° N, 40.0000° W is in the open sea"):
        sim.load_place("30, -40")
    if np.isnan(sea):  # as a broken service would answer too
        bare.heights = lambda lon, lat: lon * 0 + 5
        assert sim.load_place("30, -40").height(9, 9) == 5


@pytest.mark.parametrize(
    ("text", "size", "words"),
    [("90, 0", 6000, "pole"), ("-85.5, 10", 6000, "pole"), ("Talheim", 1e5, "size"), (WHERE, np.nan, "size")],
)
def test_limits_are_refused_before_any_request(bare, text, size, words):
    with pytest.raises(sim.InputError, match=words):
        sim.load_place(text, size)
    assert not bare.asked


def test_four_requests_at_once_at_most_and_progress_that_never_falls(bare):
    bare.finest, bare.mischief, shares = 15, lambda handler: time.sleep(0.02), []
    sim.load_place(WHERE, 3000, lambda share, label: shares.append(share))
    assert bare.most_at_once == 4 and bare.agents == {f"Hilldrive/{sim.__version__}"}
    assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == 1


def test_progress_can_cancel_a_download_that_hangs(bare):
    bare.finest, bare.mischief = 15, lambda handler: "/15/" in handler.path and time.sleep(0.4)

    def progress(share, label):
        if len(bare.paths("/heights/15")) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sim.load_place(WHERE, 3000, progress)
    time.sleep(0.6)
    assert len(bare.paths("/heights/15")) == 4 and not list(user_cache_folder().rglob("*.part"))


@pytest.mark.parametrize(
    "retry_after", [lambda: 1, lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "a date"]
)
def test_a_busy_service_is_left_alone_for_as_long_as_it_asks(bare, retry_after):
    once(bare, "/search", lambda handler: handler.answer(429, Retry_After=retry_after()))
    assert sim.load_place("Talheim", 400).height(200, 100) == pytest.approx(800, abs=3)
    assert bare.asked[1][0] - bare.asked[0][0] >= 1


@pytest.mark.parametrize(
    "answer",
    [
        lambda handler: handler.answer(503),
        lambda handler: handler.answer(200, b"RIFF", Content_Length=5000),
        lambda handler: handler.answer(200, gzip.compress(bytes(900))[:-6], Content_Length=None),
        lambda handler: time.sleep(0.5),
    ],
    ids=["503", "cut", "cut gzip", "silence"],
)
def test_a_passing_fault_is_tried_again(bare, answer, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT", 0.3)
    once(bare, "/heights", answer, times=2)
    assert sim.load_place(WHERE, 400).height(200, 100) == pytest.approx(800, abs=3)


@pytest.mark.parametrize(
    ("start", "answer", "words"),
    [
        ("/search", lambda handler: handler.answer(200, PAGE), "search service sent a web page"),
        ("/search", lambda handler: handler.answer(200, b'{"features": 3}'), "not a list of places"),
        ("/search", lambda handler: handler.answer(429, Retry_After=3600), "busy: try again in 60 minutes"),
        ("/search", lambda handler: handler.answer(302, Location="file:///nothing"), "refused the request"),
        ("/heights", lambda handler: handler.answer(429), "busy, with status 429"),
        ("/heights", lambda handler: handler.answer(403, PAGE), "refused the request, with status 403"),
        ("/heights", lambda handler: handler.answer(200, PAGE), "web page in place of a tile of heights"),
        ("/heights", lambda handler: handler.answer(200, b""), "not a tile of heights"),
        (
            "/heights",
            lambda handler: handler.answer(200, b"RIFF", Content_Length=5000),
            "broke off its reply",
        ),
        (
            "/heights",
            lambda handler: handler.answer(200, bytes(5 << 20), Content_Length=None),
            "more than the 4 MB",
        ),
        (
            "/heights",
            lambda handler: handler.answer(200, gzip.compress(bytes(9 << 20))),
            "more than the 4 MB",
        ),
    ],
)
def test_a_lasting_fault_is_named_and_leaves_nothing_behind(bare, start, answer, words, monkeypatch):
    monkeypatch.setattr(web, "_CLOSED_UNTIL", {})
    once(bare, start, answer, times=999)
    with pytest.raises(sim.InputError, match=words):
        sim.load_place("Talheim", 400)
    assert max(map(bare.paths("/").count, bare.paths("/"))) <= 4
    bare.mischief = lambda handler: False
    web._CLOSED_UNTIL.clear()
    assert sim.load_place("Talheim", 400).height(200, 100) == pytest.approx(800, abs=3)


def test_with_heights_but_no_features_it_drives_says_so_and_tries_again_next_time(serve):
    services = serve_valley(serve)
    for start, answer, words in (
        ("/planet", lambda handler: handler.answer(500), "status 500"),
        (
            "/planet",
            lambda handler: handler.answer(200, b'{"tiles": ["file:///{z}/{x}/{y}"]}'),
            "no http or https",
        ),
        ("/week", lambda handler: handler.answer(200, PAGE), "web page"),
        ("/week", lambda handler: handler.answer(200, b"\x1a\x7fcut short"), "not a vector tile"),
    ):
        once(services, start, answer, times=999)
        terrain = sim.load_place(WHERE, 600)
        assert (
            not terrain.features
            and "no roads or buildings" in terrain.notes[-1]
            and words in terrain.notes[-1]
        )
    services.mischief = lambda handler: False
    assert sim.load_place(WHERE, 600).features


def test_a_place_with_empty_tiles_says_so(serve):
    serve(valley.heights_at(), pixels=64)
    assert "no roads or buildings here" in " ".join(sim.load_place(WHERE, 600).notes)


def test_the_spare_heights_are_tried_only_in_place_of_the_default(bare, monkeypatch):
    with Services(valley.heights_at(), pixels=256) as spare:
        name = "HILLDRIVE_ELEVATION_URL"
        monkeypatch.setattr(elevation, "SPARE", elevation.SPARE._replace(default=spare.variables[name]))
        once(bare, "/heights", lambda handler: handler.answer(500), times=999)
        with pytest.raises(sim.InputError, match="status 500"):
            sim.load_place(WHERE, 400)
        assert not spare.asked
        monkeypatch.setattr(
            elevation, "ELEVATION", elevation.ELEVATION._replace(default=bare.variables[name])
        )
        monkeypatch.delenv(name)
        terrain = sim.load_place(WHERE, 400)
    assert terrain.height(200, 100) == pytest.approx(800, abs=0.1) and "Terrain Tiles" in terrain.credits[0]


def test_a_damaged_or_unwritable_cache_costs_only_a_download(serve, monkeypatch, tmp_path):
    services = serve_valley(serve)
    first, asked = sim.load_place("Talheim", 400), len(services.asked)
    for file in (each for each in user_cache_folder().rglob("*") if each.is_file() and each.stat().st_size):
        file.write_bytes(file.read_bytes()[:40])
    assert sim.load_place("Talheim", 400).features == first.features and len(services.asked) > asked
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert "could not be kept" in " ".join(sim.load_place("Talheim", 400).notes)


def test_the_cache_keeps_its_limit_by_dropping_tiles_and_then_old_places(monkeypatch):
    paths = [cache.path_of(kind, age) for kind in (cache.PLACES, cache.TILES) for age in (1, 2, 3)]
    for age, path in enumerate(paths):
        cache.write(path, lambda file: file.write(bytes(10_000)))
        os.utime(path, (1000 + age, 1000 + age))
    cache.read(paths[0], lambda file: file.read())
    for most, kept in ((45_000, [0, 1, 2, 5]), (25_000, [0, 2])):
        monkeypatch.setattr(cache, "MOST_BYTES", most)
        cache.trim()
        assert [number for number, path in enumerate(paths) if path.exists()] == kept
