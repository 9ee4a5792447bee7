"""Whatever a file holds, opening it gives ground to drive on or an InputError."""

import functools
import io
import json
import tarfile
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mapfiles import asc, hillside, table, write_tiff, zipped
from PIL import Image

import sim
from sim.terrain.formats.saves.contents import SavedVehicle

GROUND = hillside(6, 6)
DRIVERS = {".bt": "BT", ".grd": "GSBG"}
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)

awkward_cells = st.sampled_from(
    [
        *("", " ", '"', "x", "y", "z", "e", "nan", "-inf", "#N/A", "#", "ncols", "\n", "\r", "\ufeff"),
        *("-9999", "1,234", "1.234", "1 000", "1e308", "-1e308", "1e-320", "1e29", "9" * 400, "²", "\u0663"),
    ]
)
cells = st.integers(0, 3).map(str) | st.floats(-1e4, 1e4).map(str) | awkward_cells
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("any")


def check(path, data, **options):
    path.write_bytes(data)
    check_opening(path, **options)


def check_opening(path, **options):
    try:
        terrain = sim.load_terrain(path, **options)
    except sim.InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
    else:
        x, y, yaw = terrain.start()
        assert np.isfinite([*terrain.height([x, -1e9, 1e9], [y, 1e9, 1e9]), yaw]).all()


@functools.cache
def good_file(folder, suffix):
    path, terrain = folder / f"good{suffix}", sim.HeightMap(GROUND)
    if suffix == ".tif":
        write_tiff(path, GROUND, nodata=0)
    elif suffix in DRIVERS:
        write_tiff(path, GROUND.astype("f4"), driver=DRIVERS[suffix])
    elif suffix in (".zip", ".tgz"):
        tiles = {"west.asc": asc(GROUND, (0, 0), 10), "east.asc": asc(GROUND, (60, 0), 10)}
        with tarfile.open(path, "w:gz") as tape:
            tape.add(zipped(folder / "inner.zip", tiles), "inner.zip")
        if suffix == ".zip":
            zipped(path, tiles)
    elif suffix == ".xyz":
        path.write_text(table(np.random.default_rng(0).uniform(0, 9, (12, 3)).round(2)))
    elif suffix == ".hilldrive":
        terrain.sculpt("raise", 2, 2, radius=2)
        sim.save_terrain(terrain, path, SavedVehicle("car", 1, 2, 3))
    elif suffix in (".asc", ".csv"):
        path.write_text(asc(GROUND) if suffix == ".asc" else table(GROUND))
    else:
        sim.export_terrain(terrain, path)
    return path.read_bytes()


@pytest.mark.parametrize(
    "suffix", [".csv", ".asc", ".npy", ".png", ".raw", ".tif", ".hilldrive", ".zip", ".tgz", ".xyz", *DRIVERS]
)
@seeded
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=3)), min_size=1, max_size=4))
def test_damaged_files(folder, suffix, damage):
    data = bytearray(good_file(folder, suffix))
    for share, junk in damage:
        position = int(share * (len(data) - len(junk)))
        data[position : position + len(junk)] = junk
    check(folder / f"damaged{suffix}", data)


@settings(seeded, max_examples=200)
@given(
    rows=st.integers(1, 5).flatmap(
        lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), max_size=6)
    ),
    separator=st.sampled_from(",;\t |"),
    header=st.sampled_from(
        [[], ["x", "y", "z"], ["N", "E", "z (cm)"], ["lon", "lat", "depth"], ["", "0", "1"], ["title"]]
    ),
    layout=st.sampled_from([None, "grid", "xyz"]),
)
def test_any_table(folder, rows, separator, header, layout):
    text = "\n".join(separator.join(row) for row in [header, *rows])
    check(folder / "any.csv", text.encode(), layout=layout)


@settings(seeded, max_examples=150)
@given(st.dictionaries(st.integers(0, 14), cells, min_size=1, max_size=2))
def test_any_asc_header(folder, changes):
    words = asc(GROUND, (7, 46)).replace("\n", " \n").split(" ")
    check(folder / "any.asc", " ".join(changes.get(k, word) for k, word in enumerate(words)).encode())


@seeded
@given(st.lists(st.tuples(*[st.sampled_from([0, 1e-9, 0.5, 1, 3, 7.25, -1e7, 1e308])] * 3), max_size=7))
def test_any_points(folder, points):
    check(folder / "any.xyz", table(points).encode())


@seeded
@given(
    st.lists(
        st.tuples(*[st.sampled_from([0, 5, 30, 60, -60, 1e9, 1e308])] * 2, st.sampled_from([10, 5, 1e-300])),
        max_size=3,
    )
)
def test_any_tiles(folder, tiles):
    members = {f"{k}.asc": asc(GROUND, (x, y), step) for k, (x, y, step) in enumerate(tiles)}
    check_opening(zipped(folder / "tiles.zip", members))


@seeded
@given(
    st.sampled_from([".pgw", ".prj", ".png.aux.xml", ".png.msk"]),
    st.lists(
        cells | st.sampled_from(["Projection", "GEOGRAPHIC", "UTM", "Units", "DS", "Zone", "[", "<Scale>"]),
        min_size=6,
        max_size=6,
    ),
)
def test_any_sidecar(tmp_path_factory, folder, suffix, words):
    path = tmp_path_factory.mktemp("sidecar") / "map.png"
    path.with_suffix(".pgw").write_text("2 0 0 -2 7 46")
    path.with_suffix(suffix).write_text(" ".join(words), encoding="utf-8")
    check(path, good_file(folder, ".png"))


@seeded
@given(st.lists(st.sampled_from([0, 1, 13, 127, 128, 255]), min_size=27, max_size=27))
def test_any_colours(folder, channels):
    Image.fromarray(np.array(channels, np.uint8).reshape(3, 3, 3)).save(folder / "any.png")
    check_opening(folder / "any.png")


@settings(seeded, max_examples=100)
@given(st.data(), json_values)
def test_any_manifest(folder, data, value):
    repacked = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(good_file(folder, ".hilldrive"))) as good,
        zipfile.ZipFile(repacked, "w") as bad,
    ):
        manifest = json.loads(good.read("manifest.json"))
        record = data.draw(st.sampled_from([manifest, manifest["terrain"], manifest["place"]]))
        record[data.draw(st.sampled_from(sorted(record)))] = value
        for name in good.namelist():
            bad.writestr(name, json.dumps(manifest) if name == "manifest.json" else good.read(name))
    check(folder / "any.hilldrive", repacked.getvalue())
