"""Ground written for other programs, and read back."""

import json
import re

import numpy as np
import pytest
from mapfiles import hillside
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import sim
from sim.terrain.formats.export import patch


def advised_keywords(lines):
    """The flags that the export says to open its file with, as keywords."""
    parsers = {
        "spacing": lambda text: tuple(np.broadcast_to(np.array(text.split(","), float), 2)),
        "relief": float,
        "raw-size": lambda text: tuple(map(int, text.split("x"))),
    }
    flags = re.findall(r"--([a-z-]+) (\S+)", lines[1])
    return {name.replace("-", "_"): parsers.get(name, str)(value) for name, value in flags}


@pytest.mark.parametrize("suffix", [".png", ".r16", ".RAW", ".npy"])
@pytest.mark.parametrize("ground", [hillside(), np.full((3, 4), -7.0)], ids=["hillside", "flat"])
def test_a_map_reads_back_within_its_precision(tmp_path, suffix, ground):
    path = tmp_path / f"map{suffix}"
    lines = sim.export_terrain(sim.HeightMap(ground, (2.5, 4)), path)
    again = sim.load_terrain(path, **advised_keywords(lines))
    base = re.search(r"level 0 is (\S+) m", lines[1])
    half_a_level = np.ptp(ground) / 65_535 / 2
    assert_allclose(again.heights + (float(base[1]) if base else 0), ground, rtol=2e-7, atol=half_a_level)
    assert again.spacing == (2.5, 4)


def test_other_programs_see_16_bits_with_north_up(tmp_path):
    ground = hillside()
    expected = (ground[::-1] - ground.min()) / np.ptp(ground) * 65_535
    lines = sim.export_terrain(sim.HeightMap(ground), tmp_path / "map.png")
    with Image.open(tmp_path / "map.png") as picture:
        assert_allclose(np.asarray(picture), expected, atol=0.501)
    assert f"relief of {np.ptp(ground):.7g} m" in lines[1]
    sim.export_terrain(sim.HeightMap(ground), tmp_path / "map.r16")
    assert_allclose(np.fromfile(tmp_path / "map.r16", "<u2"), expected.ravel(), atol=0.501)


def test_a_square_of_endless_ground_has_its_edits(tmp_path):
    terrain = sim.PerlinTerrain(3, "dunes")
    terrain.sculpt("raise", -100, 50, amount=3)
    sim.export_terrain(terrain, tmp_path / "square.npy", centre=(-100, 50), size=40)
    north_first = terrain.height(np.arange(-120, -79), np.arange(70, 29, -1)[:, None])
    assert_allclose(np.load(tmp_path / "square.npy"), north_first, atol=1e-9)


def test_a_square_is_moved_to_lie_within_a_map(tmp_path):
    lines = sim.export_terrain(sim.HeightMap(hillside()), tmp_path / "square.npy", centre=(500, -9), size=10)
    assert_array_equal(np.load(tmp_path / "square.npy")[::-1], hillside()[:11, 20:])
    assert "south-west one at 20, 0" in lines[0]


def test_edits_between_a_coarse_map_s_samples_are_kept_or_the_loss_is_stated(tmp_path, monkeypatch):
    terrain = sim.HeightMap(np.zeros((4, 4)), 30)
    terrain.sculpt("raise", 45, 45, radius=5, amount=2)
    terrain.sculpt("raise", 30, 0, radius=5, amount=1)
    sim.export_terrain(terrain, tmp_path / "map.npy")
    assert np.load(tmp_path / "map.npy")[45, 45] == pytest.approx(2)
    monkeypatch.setattr(patch, "_MAX_REFINED", 50**2)
    assert "--export-size" in sim.export_terrain(terrain, tmp_path / "map.npy")[-1]
    assert np.load(tmp_path / "map.npy")[-1].tolist() == [0, 1, 0, 0]


def test_the_mesh_is_the_ground_that_is_driven_on(tmp_path):
    terrain = sim.HeightMap(np.random.default_rng(0).uniform(-1, 1, (5, 7)))
    sim.export_terrain(terrain, tmp_path / "map.obj")
    records = [line.split() for line in (tmp_path / "map.obj").read_text().splitlines()]
    x, up, south = np.array([record[1:] for record in records if record[0] == "v"], float).T
    faces = (
        np.array(
            [[point.split("/")[0] for point in record[1:]] for record in records if record[0] == "f"], int
        )
        - 1
    )
    triangles = np.column_stack([x, -south, up])[faces]

    middles = triangles.mean(axis=1)
    assert len(np.unique(middles[:, :2].round(3), axis=0)) == len(faces) == 4 * 4 * 6
    assert_allclose(middles[:, 2], terrain.height(middles[:, 0], middles[:, 1]), atol=1e-4)
    areas_from_above = (
        np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2] / 2
    )
    assert_allclose(areas_from_above, 0.25)


def test_the_mesh_has_normals_uvs_and_its_offset(tmp_path):
    y, x = np.mgrid[:40, :40]
    sim.export_terrain(sim.HeightMap(0.3 * x - 0.4 * y), tmp_path / "map.obj", centre=(20, 10), size=4)
    lines = (tmp_path / "map.obj").read_text().splitlines()
    points, uvs, normals = (
        np.array([line.split()[1:] for line in lines if line.startswith(kind)], float)
        for kind in ("v ", "vt ", "vn ")
    )
    east, up, south = (points + json.loads(lines[1].removeprefix("# hilldrive"))["offset_m"]).T
    assert_allclose(up, 0.3 * east + 0.4 * south, atol=1e-4)
    assert_allclose(uvs, np.column_stack([east - 18, -south - 8]) / 4)
    assert_allclose(normals, np.tile([-0.3, 1, -0.4], (41, 1)) / np.sqrt(1.25), atol=1e-4)
    assert "f 26/26/26 1/1/1 2/2/2" in lines


@pytest.mark.parametrize("engine, name, side", [("unity", "a.raw", 33), ("unreal", "a.r16", 127)])
def test_the_numbers_typed_into_an_engine_give_the_ground(tmp_path, engine, name, side):
    y, x = np.mgrid[:24, :32] * 10.0
    told = sim.export_terrain(sim.HeightMap(100 + 0.3 * x + 0.1 * y, 10), tmp_path / name, engine=engine)[2]
    levels = np.fromfile(tmp_path / name, "<u2").reshape(side, side).astype(float)
    first, second, third, base = map(float, re.findall(r"\b[XYZ] (?:to )?(\d[\d.]*\d)", told))
    j, i = np.mgrid[:side, :side]
    if engine == "unity":  # a size in metres; the first row is at z = 0
        east, north, height = i / (side - 1) * first, j / (side - 1) * third, base + levels / 65_535 * second
    else:  # centimetres a sample; a level is 1/128 of the Z scale, counted from the middle one
        east, north = i * first / 100, (side - 1 - j) * second / 100
        height = (base + (levels - 32_768) / 128 * third) / 100
    assert_allclose((east.max(), north.max()), (310, 230), rtol=1e-6)
    assert_allclose(height, 100 + 0.3 * east + 0.1 * north, atol=0.002)


@pytest.mark.parametrize("spacing", [0.07, 1, 7.3])
@pytest.mark.parametrize("height", [np.float32(1234.567), -0.3, 0.0])
@pytest.mark.parametrize(
    "name, options",
    [("a.raw", {"engine": "unity"}), ("a.png", {"engine": "unreal"}), ("a.r16", {"size": 20})],
)
def test_level_ground_is_written_level(tmp_path, name, options, height, spacing):
    lines = sim.export_terrain(sim.HeightMap(np.full((90, 70), height), spacing), tmp_path / name, **options)
    levels = (
        np.asarray(Image.open(tmp_path / name)) if name == "a.png" else np.fromfile(tmp_path / name, "<u2")
    )
    assert not levels.any()
    assert not re.search(r"\de-\d", " ".join(lines[1:]))  # no scale of next to nothing to type in


def test_a_millimetre_of_relief_is_not_taken_for_rounding(tmp_path):
    sim.export_terrain(sim.HeightMap([[500, 500.001], [500, 500]]), tmp_path / "a.r16")
    assert np.fromfile(tmp_path / "a.r16", "<u2").tolist() == [0, 0, 0, 65_535]


@pytest.mark.parametrize(
    "name, options, cause",
    [
        ("map.npy", {"engine": "unity"}, "Unity takes .raw"),
        ("map.r16", {"engine": "unity"}, "Unity takes .raw$"),
        ("map.raw", {"engine": "unreal"}, "Unreal takes .r16 or .png$"),
        ("map.raw", {"engine": "godot"}, "engine must be one of"),
        ("map.gif", {}, "must end in"),
        ("absent/map.png", {}, "cannot write"),
        ("map.png", {"size": 0}, "export size"),
        ("map.png", {"size": 1e9}, "export size"),
        ("map.obj", {"size": 5000}, "export size"),
        ("map.png", {"centre": (np.nan, 0)}, "centre"),
    ],
)
def test_a_bad_export_writes_nothing(tmp_path, name, options, cause):
    with pytest.raises(sim.InputError, match=cause):
        sim.export_terrain(sim.PerlinTerrain(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
