"""Text files: CSV grids, x, y, z lists and ESRI .asc, as people and spreadsheets write them."""

from pathlib import Path

import numpy as np
import pytest
from mapfiles import asc, hillside, metres_per_degree, notes, refusal, table
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import griddata

import sim
from sim.terrain.formats.text import scattered

GROUND = hillside(6, 7)
ROWS = GROUND[::-1].tolist()
CLEAN = table(ROWS)
NAMES = [f"V{k}" for k in range(7)]
INDEXED = [[k, *row] for k, row in enumerate(ROWS)]
POINTS = [[500_000 + 2.5 * i, 4_100_000 + 4.0 * j, float(GROUND[j, i])] for j, i in np.ndindex(GROUND.shape)]
ASC = asc(GROUND)


@pytest.fixture
def written(tmp_path):
    def written(text, suffix=".csv"):
        path = tmp_path / f"map{suffix}"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return written


def continental(text):
    return text.replace(",", ";").replace(".", ",")


GRIDS = {
    "clean": CLEAN,
    "full-width characters": CLEAN.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}),
    "text header": table([NAMES, *ROWS]),
    "numeric header": table([list(range(7)), *ROWS]),
    "numeric header and index": table([["", *range(7)], *INDEXED]),
    "numeric header and filtered index": table([["", *range(7)], *([k * k, *row] for k, *row in INDEXED)]),
    "a gap in the numeric header": table([["", 0, 1, "", 3, 4, 5, 6], *INDEXED]),
    "named index": table([["index", *range(7)], *INDEXED]),
    "coordinates around it": table(
        [["y\\x", *range(50, 120, 10)], *([90 - 5 * k, *row] for k, *row in INDEXED)]
    ),
    "text header and index": table([["", *NAMES], *INDEXED]),
    "R's row names": table([NAMES]) + table([[f'"{k + 1}"', *row] for k, *row in INDEXED]),
    "named rows": table([[f"row {k}", *row] for k, *row in INDEXED]),
    "semicolons and decimal commas": continental(CLEAN),
    "the same with an index": continental(table([["", *range(7)], *INDEXED])),
    "tabs and decimal commas": table(ROWS, "\t").replace(".", ","),
    "quoted decimal commas": table([[f'"{cell}"'.replace(".", ",") for cell in row] for row in ROWS]),
    "aligned columns": table(ROWS, "    "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "title and empty rows": "Survey of 3 May, 2024\n\n" + CLEAN + ",,,,,,\n\n",
    "comments": "# heights, in m\n" + CLEAN.replace("\n", "  # north\n", 1),
    "Excel's sep line, BOM and CRLF": "\ufeffsep=;\r\n" + continental(CLEAN).replace("\n", "\r\n"),
    "UTF-16": table(ROWS, "\t").encode("utf-16"),
    "Windows-1252": ("Höhe\n" + CLEAN).encode("cp1252"),
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", GRIDS)
def test_every_form_gives_the_clean_grid(written, form):
    assert_array_equal(sim.load_terrain(written(GRIDS[form])).heights, GROUND)


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#NV", "-9999"])
@pytest.mark.parametrize("row, column", [(0, 0), (2, 0), (3, 3)])
@pytest.mark.parametrize("separator", [",", ", "])
def test_a_cell_with_no_value_is_one_void(written, cell, row, column, separator):
    cells = np.array(ROWS, object)
    cells[row, column] = cell
    terrain = sim.load_terrain(written(table(cells, separator)))
    assert terrain.voids == 1
    assert_allclose(terrain.heights, GROUND, atol=0.5)


def test_what_is_left_out_is_stated_and_layout_keeps_it(written):
    path = written(GRIDS["numeric header"])
    assert "first row numbers the columns (--layout" in notes(sim.load_terrain(path))
    assert_array_equal(sim.load_terrain(path, layout="grid").heights[-1], range(7))
    assert "Left out the empty" in notes(sim.load_terrain(written(GRIDS["trailing separators"])))


def test_an_even_slope_is_not_mistaken_for_labels(written):
    slope = np.add.outer(np.arange(5), np.arange(6))
    assert_array_equal(sim.load_terrain(written(table(slope))).heights, slope[::-1])


def test_a_mark_that_may_be_thousands_is_asked_about(written):
    path = written("1,001\t1,002\n1,003\t1,004\n", ".tsv")
    assert "line 1: 1,001 may be a fraction or thousands" in refusal(path)
    assert sim.load_terrain(path, decimal="point").height_range == (1001, 1004)
    assert sim.load_terrain(path, decimal="comma").height_range == (1.001, 1.004)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("1,5,3,4\n4,5,6\n7,8,9,1\n", "ragged or truncated: line 2 has 3 cells"),
        ("1,5,3,4\n4,5,6,7,8\n7,8,9,1\n", "ragged or truncated: line 2 has 5 cells"),
        ("1,5,3,4\n4,5O,6,2\n7,8,9,1\n", "line 2: '5O' is not a number"),
        ("l,5,3,4\n4,5,6,2\n7,8,9,1\n", "line 1: 'l' is not a number"),
        ("1,5,3,4\n4,1_0,6,2\n", "line 2: '1_0' is not a number"),
        ("1.5;2.5\n3,5;4.5\n", "line 2: '3,5' is not a number"),
        ("a,b\n", "no rows of numbers"),
        ("1,2\n\0\0\0", "not a text file"),
        ("x,y\n0,0\n1,0\n", "0 columns that could be heights"),
        ("x,y,z\n0,0,1\n,0,1\n0,1,1\n", "point 2 has no x or no y"),
        ("x,y,z\n0,0,1\n#REF!,0,1\n0,1,1\n", "point 2 has no x or no y"),
        ("x,y,z\n0,0,1\n1,1,1\n2.4,2.4,1\n", "lie on one line"),
        ("x,y,z\n0,0,1\n1,0,1\n0,1,1\n0,1,2\n", "two heights at 0, 1"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(written, text, cause):
    assert cause in refusal(written(text))


LISTS = {
    "bare": table(POINTS, " "),
    "shuffled": table(np.random.default_rng(0).permutation(POINTS)),
    "header": table([["X", "Y", "Z"], *POINTS]),
    "continental": continental(table([["x", "y", "z"], *POINTS])),
    "another order": table([["Elevation (m)", "Northing", "Easting"], *(point[::-1] for point in POINTS)]),
    "y first, heights unnamed": table([["y", "x", "dtm"], *([y, x, z] for x, y, z in POINTS)]),
    "N, E, Z": table([["N", "E", "Z"], *([y, x, z] for x, y, z in POINTS)]),
    "a surveyor's P, N, E, Z, D": table(
        [["P", "N", "E", "Z", "D"], *([k, y, x, z, "peg"] for k, (x, y, z) in enumerate(POINTS))]
    ),
    "ArcGIS's raster to point": table(
        [
            ["OID_", "pointid", "grid_code", "POINT_X", "POINT_Y"],
            *([k, k, z, x, y] for k, (x, y, z) in enumerate(POINTS)),
        ]
    ),
    "German": table([["Hochwert", "Rechtswert", "Höhe (m ü. NN)"], *([y, x, z] for x, y, z in POINTS)], ";"),
    "degrees beside metres": table(
        [["lon", "lat", "x", "y", "z_error", "z"], *([7, 46, x, y, 1, z] for x, y, z in POINTS)]
    ),
    "numbered, with no header": table([[k + 1, *point] for k, point in enumerate(POINTS)]),
    "index": table([["", "x", "y", "z"], *([k, *point] for k, point in enumerate(POINTS))]),
    "columns of text": table(
        [["x", "y", "z", "cover", "by"], *([*point, "grass", "Ann"] for point in POINTS)]
    ),
}


@pytest.mark.parametrize("form", LISTS)
def test_every_list_of_points_gives_the_grid_and_its_spacing(written, form):
    terrain = sim.load_terrain(written(LISTS[form]))
    assert_array_equal(terrain.heights, GROUND)
    assert terrain.spacing == (2.5, 4)


def test_a_missing_point_is_a_void(written):
    terrain = sim.load_terrain(written(table(POINTS[:17] + POINTS[18:]), ".xyz"))
    assert terrain.voids == 1
    assert_allclose(terrain.heights, GROUND, atol=0.1)


@pytest.mark.parametrize(
    "header, step", [("x,y,Elevation (ft)", 1), ("x_ft,y_ft,z_ft", 0.3048), ("x [feet],y [feet],z", 0.3048)]
)
def test_feet_in_a_header_are_obeyed(written, header, step):
    terrain = sim.load_terrain(written(header + "\n" + table(POINTS)))
    assert_allclose(terrain.heights, GROUND * 0.3048)
    assert_allclose(terrain.spacing, (2.5 * step, 4 * step))


@pytest.mark.parametrize(
    "name, metres",
    [
        ("z (cm)", 0.01),
        ("Z_mm", 0.001),
        ("height [dm]", 0.1),
        ("Elevation in feet", 0.3048),
        ("depth (m)", -1),
    ],
)
def test_the_unit_of_a_column_of_heights_is_obeyed(written, name, metres):
    assert_allclose(sim.load_terrain(written(f"x,y,{name}\n" + table(POINTS))).heights, GROUND * metres)


@pytest.mark.parametrize(
    "header, row",
    [("x,y,z\n-,-,cm", "{},{},{}"), ("x,y,z (cm)", '{},{},"{:,}"'), ("x;y;z (cm)", "{};{};{:_}")],
    ids=["a row of units", "thousands with commas", "thousands with points"],
)
def test_centimetres_as_spreadsheets_keep_them(written, header, row):
    rows = [
        row.format(i, j, round(GROUND[j, i] * 100)).replace("_", ".") for j, i in np.ndindex(GROUND.shape)
    ]
    assert_allclose(sim.load_terrain(written("\n".join([header, *rows]))).heights, GROUND)


def test_kilometres_are_obeyed_and_an_unknown_unit_is_named(written):
    rows = table([[x / 1000, y / 1000, z] for x, y, z in POINTS])
    assert_allclose(sim.load_terrain(written("x (km),y (km),z\n" + rows)).spacing, (2.5, 4))
    said = notes(sim.load_terrain(written("x (chains),y (chains),z (cubits)\n" + table(POINTS))))
    assert "'chains'" in said and "'cubits'" in said


def cloud(count):
    x, y = np.random.default_rng(0).uniform(0, 100, (2, count)).round(2)
    return np.column_stack([500_000 + x, 5_000_000 + y, 50 + 0.1 * x - 0.05 * y])


@pytest.mark.parametrize("averaged, precision", [(False, 1e-6), (True, 0.08)])
def test_scattered_points_on_a_plane_give_the_plane(written, monkeypatch, averaged, precision):
    monkeypatch.setattr(scattered, "_MOST_TRIANGULATED", 0 if averaged else 10**6)
    terrain = sim.load_terrain(written(table(cloud(8000 if averaged else 300), " "), ".xyz"))
    east, north = np.r_[20:80:7], np.r_[20:80:7][:, None]
    heights = terrain.height(*terrain.from_map(500_000 + east, 5_000_000 + north))
    assert_allclose(heights, 50 + 0.1 * east - 0.05 * north, atol=precision)
    assert "scattered points" in notes(terrain)


@pytest.mark.parametrize("decimals", [0, 3])
def test_scattered_points_agree_with_scipy_s_interpolation(written, decimals):
    places = np.unique(np.random.default_rng(1).uniform(0, 100, (40, 2)).round(decimals), axis=0)
    heights = np.random.default_rng(2).uniform(0, 9, len(places))
    terrain = sim.load_terrain(written(table(np.column_stack([places, heights])), ".xyz"), spacing=1)
    j, i = np.indices(terrain.heights.shape)
    expected = griddata(places, heights, terrain.to_map(i, j))
    assert terrain.voids == np.isnan(expected).sum()
    assert_allclose(terrain.heights[~np.isnan(expected)], expected[~np.isnan(expected)], atol=1e-9)


def test_spacing_sets_how_finely_scattered_points_are_gridded(written):
    terrain = sim.load_terrain(written(table(cloud(300)), ".xyz"), spacing=5)
    assert (terrain.spacing, terrain.extent) == ((5, 5), (100, 100))


def test_a_stray_point_is_named(written):
    assert "the point at 0, 0 lies far" in refusal(written(table([*cloud(50), [0, 0, 0]]), ".xyz"))


def test_the_sea_in_a_gsi_text_tile_is_a_void_and_keeps_its_place(tmp_path):
    cells = hillside(8, 8).astype(object)
    cells[:2], cells[:, 0] = "e", "e"
    (tmp_path / "14" / "14505").mkdir(parents=True)
    (tmp_path / "14" / "14505" / "6469.txt").write_text(table(cells[::-1]))
    terrain = sim.load_terrain(tmp_path / "14" / "14505" / "6469.txt")
    assert terrain.voids == 22
    assert_array_equal(terrain.heights[2:, 1:], hillside(8, 8)[2:, 1:])
    assert_allclose(terrain.to_lonlat(*np.divide(terrain.extent, 2)), (138.725, 35.362), atol=1e-3)  # Fuji


@pytest.mark.parametrize("cell", ["0,", "812.25 ", "1,5;"])
def test_a_huge_grid_is_refused_from_its_first_rows_and_its_size(written, cell):
    row = (cell * 16_400)[:-1] + "\n"
    with written(row * 3).open("r+b") as file:
        file.truncate(len(row) * 16_400)
    assert "16,400 cells is too large" in refusal(Path(file.name))


def test_points_in_rounded_degrees(written):
    rows = [
        [f"{46 + j / 3600:.6f}", f"{7 + i / 3600:.6f}", GROUND[j, i]] for j, i in np.ndindex(GROUND.shape)
    ]
    terrain = sim.load_terrain(written("lat,lon,height\n" + table(rows)))
    assert_array_equal(terrain.heights, GROUND)
    assert_allclose(terrain.spacing, metres_per_degree(46) / 3600, rtol=1e-3)


def test_a_short_grid_three_wide_is_not_a_list(written):
    assert_array_equal(sim.load_terrain(written(table(GROUND[::-1, :3]))).heights, GROUND[:, :3])


ASCS = {
    "clean": ASC,
    "capitals, tabs and CRLF": ASC.upper().replace(" ", "\t").replace("\n", "\r\n"),
    "centre, and no void": ASC.replace("corner", "center").replace("NODATA_value -9999\n", ""),
    "dx and dy": ASC.replace("cellsize 2.5", "dx 2.5\ndy 2.5"),
    "decimal commas": ASC.replace(".", ","),
    "wrapped rows": ASC.removesuffix(table(ROWS, " ")) + table(GROUND[::-1].reshape(-1, 3), " "),
    "BOM and indents": "\ufeff" + ASC.replace("\n", " \n "),
}


@pytest.mark.parametrize("form", ASCS)
@pytest.mark.parametrize("suffix", [".asc", ".txt"])
def test_every_form_of_asc(written, form, suffix):
    terrain = sim.load_terrain(written(ASCS[form], suffix))
    assert_array_equal(terrain.heights, GROUND)
    assert terrain.spacing == (2.5, 2.5)


def test_an_asc_may_declare_zero_a_void(written):
    holed = GROUND.copy()
    holed[2, 3] = 0
    terrain = sim.load_terrain(written(asc(holed, nodata=0), ".asc"))
    assert terrain.voids == 1
    assert_allclose(terrain.heights, GROUND, atol=0.1)


def test_an_asc_in_degrees_is_told_from_fine_lidar_near_the_origin(written):
    terrain = sim.load_terrain(written(asc(GROUND, (7, 46), cellsize=1 / 1200), ".asc"))
    assert_allclose(terrain.spacing, metres_per_degree(46.0025) / 1200, rtol=1e-5)
    assert "degrees" in notes(terrain)
    assert sim.load_terrain(written(asc(GROUND, (0, 0), cellsize=0.25), ".asc")).spacing == (0.25, 0.25)


def test_arcinfo_s_old_prj(written):
    written("Projection STATEPLANE\nUnits FEET\nZunits METERS\n", ".prj")
    terrain = sim.load_terrain(written(ASC, ".asc"))
    assert_allclose(terrain.spacing, 2.5 * 0.3048)
    assert_array_equal(terrain.heights, GROUND)


def test_arcinfo_s_old_prj_in_seconds_of_arc(written):
    written("Projection GEOGRAPHIC\nUnits DS\nZunits NO\nSpheroid WGS84\n", ".prj")
    terrain = sim.load_terrain(written(asc(GROUND, (7 * 3600, 46 * 3600), cellsize=3), ".asc"))
    assert_allclose(terrain.spacing, metres_per_degree(46.0025) / 1200, rtol=1e-5)
    assert_allclose(terrain.to_lonlat(0, 0), (7 + 1.5 / 3600, 46 + 1.5 / 3600))


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("nrows 6", "nrows 7", "truncated"),
        ("nrows 6", "nrows 5", "too long"),
        ("ncols 7\nnrows 6", "ncols 6\nnrows 7", "swapped"),
        ("cellsize 2.5\n", "", "no cellsize"),
        ("cellsize 2.5", "cellsize 0", "positive cellsize"),
        ("\n812.0 ", "\n8l2.0 ", "line 12: '8l2.0' is not a number"),
        ("\n812.0 ", " 812.0\n", "line 11 has 8 samples, not 7"),
    ],
)
def test_a_bad_asc_is_refused_with_its_cause(written, old, new, cause):
    assert cause in refusal(written(ASC.replace(old, new), ".asc"))
