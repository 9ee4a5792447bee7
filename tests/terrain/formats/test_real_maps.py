"""Other people's maps, which are not part of the project.

Set HILLDRIVE_MAPS to a folder that holds them and an expected.json of what GDAL reads from each: rows,
columns, spacing_m, unit, min, max, voids, and samples as [row from the south, column, value].
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from support import play, session_on

import sim

FOLDER = Path(os.environ.get("HILLDRIVE_MAPS", "")).absolute()
if not (FOLDER / "expected.json").exists():
    pytest.skip("HILLDRIVE_MAPS names no folder of real maps", allow_module_level=True)
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_map_gives_its_values_and_can_be_driven(name):
    if name.endswith(".tif"):
        pytest.importorskip("rasterio")
    expected, terrain = EXPECTED[name], sim.load_terrain(FOLDER / name)
    heights = terrain.heights.astype(float)
    assert (*heights.shape, terrain.voids) == (expected["rows"], expected["columns"], expected["voids"])
    assert terrain.spacing == pytest.approx(expected["spacing_m"] or terrain.spacing, rel=1e-3)
    tolerance = 0.01
    if expected["unit"] != "metre":  # only the shape is known, and 8 bits may move by half a level
        heights = np.interp(heights, terrain.height_range, (expected["min"], expected["max"]))
        tolerance = 0.501
    rows, columns, values = zip(*expected["samples"], strict=True)
    assert heights[rows, columns] == pytest.approx(values, abs=tolerance)
    assert play(session_on(terrain), "W:3").world.speed > 8
