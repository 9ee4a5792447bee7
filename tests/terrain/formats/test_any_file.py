"""Whatever a file holds, opening it gives ground to drive on or an InputError."""

import functools
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mapfiles import asc, hillside, table, write_tiff

import sim
from sim.terrain.formats.saves import Place

GROUND = hillside(6, 6)
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)

awkward_cells = st.sampled_from(
    [
        *("", " ", '"', "x", "y", "z", "nan", "-inf", "#N/A", "#", "ncols", "\n", "\r", "\ufeff"),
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
    try:
        terrain = sim.load_terrain(path, **options)
    except sim.InputError as error:
        assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
    else:
        x, y, yaw = terrain.start()
        assert np.isfinite([*terrain.height([x, -1e9, 1e9], [y, 1e9, 1e9]), yaw]).all()


@functools.cache
def good_file(folder, suffix):
    path, terrain = folder / f"good{suffix}", sim.HeightMap(GROUND)
    if suffix == ".tif":
        write_tiff(path, GROUND, nodata=0)
    elif suffix == ".hilldrive":
        terrain.sculpt("raise", 2, 2, radius=2)
        sim.save_terrain(terrain, path, Place("car", 1, 2, 3))
    elif suffix in (".asc", ".csv"):
        path.write_text(asc(GROUND) if suffix == ".asc" else table(GROUND))
    else:
        sim.export_terrain(terrain, path)
    return path.read_bytes()


@pytest.mark.parametrize("suffix", [".csv", ".asc", ".npy", ".png", ".raw", ".tif", ".hilldrive"])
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
    header=st.sampled_from([[], ["x", "y", "z"], ["", "0", "1"], ["title"]]),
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


@settings(seeded, max_examples=150)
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
