"""Driving times to everywhere, against plain geometry, planned routes and GDAL."""

import pickle

import numpy as np
import pytest
from support import flat, rising_north, shaped, vehicle_named

import sim
from sim.terrain.georeference import Affine, Georeference

CAR, TANK = map(vehicle_named, ("car", "tank"))


def test_on_level_ground_it_is_the_time_of_a_straight_drive():
    reach = sim.reach(flat(800), CAR, (400, 400), radius=350)
    turns = np.linspace(0, 7, 40)
    far, near = (reach.seconds(400 + r * np.cos(turns), 400 + r * np.sin(turns)) for r in (340, 140))
    assert far - near == pytest.approx(200 / CAR.top_speed, rel=0.05)
    assert near == pytest.approx(sim.plan_route(flat(), CAR, (100, 20), (100, 160)).duration, rel=0.1)
    assert reach.seconds(401, 401) < 2 and np.isinf(reach.seconds([760, 1e12], 400)).all()
    assert reach.array[30, 20] == pickle.loads(pickle.dumps(reach)).seconds(reach.x[20], reach.y[30])


def test_a_road_elsewhere_changes_no_time_across_country():
    ground = flat(400)
    before = sim.reach(ground, CAR, (50, 300)).seconds(350, 300)
    ground.add_road([(20, 20), (380, 20)])
    assert sim.reach(ground, CAR, (50, 300)).seconds(350, 300) == pytest.approx(before, rel=0.05)


def test_a_maps_edge_closes_no_cell_in_which_the_vehicle_can_stand():
    assert np.isfinite(sim.reach(flat(40), CAR, (20, 20), cell=10).array).all()


def test_uphill_takes_longer_than_downhill():
    reach = sim.reach(rising_north(18, 400), CAR, (200, 200))
    assert reach.seconds(200, 380) > 1.15 * reach.seconds(200, 20)


@pytest.mark.parametrize("barrier", ["wall", "moat", "building"])
@pytest.mark.parametrize("gap", [False, True])
def test_a_thin_barrier_shuts_it_in_but_for_a_gap(barrier, gap):
    def ring(x, y, half):
        return (abs(np.hypot(x, y) - 50) < half) & ~(gap & (abs(y) < 8) & (x < 0))

    ground = shaped(
        lambda x, y: {"wall": 4.0 * ring(x, y, 0.75), "moat": -2.0 * ring(x, y, 2)}.get(barrier, 0)
    )
    ground.water_level = -0.5
    if barrier == "building":
        arc = np.exp(1j * np.linspace(-1, 1, 40) * (np.pi - (0.16 if gap else 0.002)))
        outline = 100 + 100j + np.append(50.5 * arc, 49.5 * arc[::-1])
        ground.add_building(np.column_stack([outline.real, outline.imag]))
    reach = sim.reach(ground, CAR, (144, 100))  # with its nose at the barrier
    assert reach.seconds(80, 100) < 9
    assert reach.seconds(160, 100) == (pytest.approx(17, abs=3) if gap else np.inf)


def test_a_road_carries_it_across_a_slope_that_is_too_steep_even_on_coarse_cells():
    ground = shaped(lambda x, y: 1.2 * y, 300)
    ground.add_road([(20, 150), (280, 150)], width=5)
    for cell in 4, 25:
        reach = sim.reach(ground, CAR, (30, 150), cell=cell)
        assert reach.seconds(270, 151) == pytest.approx(15, abs=1.5) and np.isinf(reach.seconds(150, 60))


@pytest.mark.parametrize(("landscape", "vehicle"), [("lakeland", CAR), ("dunes", TANK)], ids=["car", "tank"])
def test_it_agrees_with_the_durations_of_planned_routes(landscape, vehicle):
    terrain = sim.PerlinTerrain(11, landscape)
    start = np.array(terrain.start()[:2])
    goals = start + np.random.default_rng(0).uniform(-200, 200, (30, 2))
    goals = goals[sim.passability(terrain, vehicle, *goals.T) == 1][:10]
    durations = [sim.plan_route(terrain, vehicle, start, goal).duration for goal in goals]
    shares = sim.reach(terrain, vehicle, start, radius=260).seconds(*goals.T) / durations
    assert (abs(shares - 1) < 0.25).sum() >= 9


def test_gdal_finds_each_time_at_its_place_on_earth():
    rasterio = pytest.importorskip("rasterio")
    ground = shaped(lambda x, y: 9.0 * (y > 40) + 0.2 * x)
    ground.georeference = Georeference(Affine(c=564_000, f=146_000), "EPSG:3794")
    reach = sim.reach(ground, CAR, (61, 70), radius=90, cell=2.5)
    reach.save("minutes.tif")
    x, y = np.random.default_rng(0).uniform(1, 150, (2, 300))
    with rasterio.open("minutes.tif") as file:
        read = np.ma.concatenate(list(file.sample(zip(564_000 + x, 146_000 + y, strict=True), masked=True)))
        assert file.crs.to_epsg() == 3794 and file.units == ("minute",)
    assert 0 < read.mask.sum() < 100 and 60 * read.filled(np.inf) == pytest.approx(reach.seconds(x, y))


def test_bad_arguments_are_named():
    lake = shaped(lambda x, y: -3.0 * (x > 0))
    lake.water_level = -1
    for words, mistake in {
        "start must be": lambda: sim.reach(flat(), CAR, 5),
        "off the map": lambda: sim.reach(flat(), CAR, (900, 5)),
        "deep water": lambda: sim.reach(lake, CAR, (150, 100)),
        "cell must be": lambda: sim.reach(flat(), CAR, (50, 50), cell=0),
        "larger cell": lambda: sim.reach(sim.PerlinTerrain(), CAR, (0, 0), radius=20_000),
        "end the name in .tif": lambda: sim.reach(flat(), CAR, (50, 50)).save("times.png"),
        "x must be finite": lambda: sim.reach(flat(), CAR, (50, 50)).seconds(np.nan, 0),
    }.items():
        with pytest.raises(sim.InputError, match=words):
            mistake()
