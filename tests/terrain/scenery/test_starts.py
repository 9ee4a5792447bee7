"""Lakeland as it drives, the starts, and maps with a sea."""

import numpy as np
import pytest
from support import drive

import sim
from sim.app import main
from sim.terrain.guesses import own_scenery


def island(depths):
    """Land in the south-west, so that the middle of the map is sea."""
    x, y = np.meshgrid(*2 * [np.arange(65) * 60.0])
    heights = 60 - np.hypot(x - 900, y - 900) / 12
    return heights if depths else np.maximum(heights, 0)


def test_lakeland_gives_15_s_at_full_throttle_with_the_wheels_at_work():
    terrain = sim.PerlinTerrain(landscape="lakeland")
    states = drive(sim.World(terrain, sim.load_vehicle("car"), *terrain.start(), gravity="vertical"), 15, 1.0)
    x, y, _ = np.transpose([state.pose.position for state in states])
    assert np.hypot(x[-1] - x[0], y[-1] - y[0]) > 230 and states[-1].speed > 15
    assert "water" not in terrain.surface(x, y)
    poses = [state.pose for state in states[:300]]
    travel = [(pose.wheel_centers - pose.position) @ pose.rotation[:, 2] for pose in poses]
    assert np.ptp(travel, axis=0).min() > 0.1


@pytest.mark.parametrize("seed", [0, 7, 11, 47, -1, 2**63])
def test_every_lakeland_start_has_an_open_dry_run(seed):
    terrain = sim.PerlinTerrain(seed, "lakeland")
    x, y, yaw = terrain.start()
    ahead = np.arange(-5.0, 290)
    assert terrain.height(x - np.sin(yaw) * ahead, y + np.cos(yaw) * ahead).min() > 0
    found = terrain.obstacles(x - 300, y - 300, x + 300, y + 300)
    local = (found[:, 0] - x + 1j * (found[:, 1] - y)) * np.exp(-1j * yaw)
    assert not np.any((abs(local.real) < 2.5 + found[:, 2]) & (local.imag > -5) & (local.imag < 290))


def test_lakeland_has_lakes_woods_and_crags():
    terrain = sim.PerlinTerrain(7, "lakeland")
    x, y = np.meshgrid(*2 * [np.arange(-4000.0, 4000, 40)])
    height, slope = terrain.land.height_and_slope(x, y)
    cover = terrain.land.cover(x, y, height, slope)
    assert 0.1 < np.mean(height < 0) < 0.35 and 0.2 < cover.woods.mean() < 0.5
    assert 0.03 < np.mean(slope > 1) < 0.2


@pytest.mark.parametrize("peak", [(1000, 5000), (5000, 1000)])
def test_a_map_starts_facing_its_mountain(peak):
    x, y = np.meshgrid(*2 * [np.arange(101) * 60.0])
    heights = 100 + 500 * np.exp(-(np.hypot(x - peak[0], y - peak[1]) ** 2) / 500**2)
    east, north, yaw = sim.HeightMap(heights, 60, scenery="alpine").start()
    assert abs(np.angle(complex(peak[0] - east, peak[1] - north) / (1j * np.exp(1j * yaw)))) < 0.6


@pytest.mark.parametrize("depths", [False, True])
def test_a_sea_is_filled_only_when_scenery_is_asked_for(depths):
    np.save("island.npy", (heights := island(depths).astype(np.float32))[::-1])
    plain = sim.load_terrain("island.npy", spacing=60)
    assert plain.water_level is None and np.array_equal(plain.heights, heights)

    terrain = sim.load_terrain("island.npy", spacing=60, scenery="forest")
    assert terrain.water_level == 0 and any("Guessed a sea" in note for note in terrain.notes)
    assert terrain.height(*terrain.start()[:2]) > 1
    assert terrain.surface(2500, 2500) == "water" and terrain.height(2500, 2500) < -2
    assert np.array_equal(terrain.heights[plain.heights > 0], plain.heights[plain.heights > 0])


def test_inland_maps_and_small_test_grounds_get_no_sea():
    for heights, spacing in ((island(False) + 300, 60), (island(False), 1), (30 - island(False), 60)):
        np.save("map.npy", heights)
        assert sim.load_terrain("map.npy", spacing=spacing, scenery="forest").water_level is None


@pytest.mark.parametrize(
    ("flags", "guessed"),
    [((), False), (("--scenery", "alpine"), True), (("--scenery", "alpine", "--water", "none"), False)],
)
def test_the_program_prints_its_guess_of_a_sea(flags, guessed, capsys):
    np.save("island.npy", island(False))
    assert not main(["--terrain", "island.npy", "--spacing", "60", "--info", *flags])
    assert ("Guessed a sea" in capsys.readouterr().out) == guessed


def test_each_ground_has_its_own_scenery():
    gorge = np.clip(abs(np.arange(-50, 51.0)) / 12, 0, 1) * np.full((101, 1), 1200.0)
    grounds = [sim.PerlinTerrain(1, name) for name in ("hills", "dunes", "mountains")]
    grounds += [sim.HeightMap(heights, 100) for heights in (700 + gorge, 1500 - gorge, 4000 - gorge)]
    assert list(map(own_scenery, grounds)) == ["forest", "desert", "alpine", "desert", "forest", "alpine"]
