"""Roads, buildings, water and woods from vector files."""

import bz2
import gzip
import json
import os
import pickle
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import shapely
import valley
from shapely import LineString, Point, box

import sim
from sim.terrain.formats.vectors import importing
from sim.terrain.formats.vectors.tags import LINE, POLYGON, meaning_of, tags_of

pyogrio, _ = pytest.importorskip("pyogrio"), pytest.importorskip("pyogrio.raw")
HOUSE, POND = valley.HOUSES[0], Point(-300, -200).buffer(60)
ROWS = [
    (valley.STREET, {"highway": "primary", "name": "Café & Co"}),
    (HOUSE, {"building": "yes", "height": "14"}),
    (POND, {"natural": "water", "name": "Teich"}),
]


def opened(rows, shape=valley.relief, spacing=30.0, size=1500, **keywords):
    Path("features.geojson").write_text(valley.geojson(rows), encoding="utf-8")
    return sim.load_terrain(
        valley.write_map("map.tif", shape, spacing, size), features="features.geojson", **keywords
    )


def profile(terrain, line):
    """At every 2 m or less of a line: the height, the grade to the next, and the cross slope."""
    x, y = valley.on(terrain, line)
    places = x + 1j * y
    left = 1j * np.exp(1j * np.angle(np.gradient(places)))
    z, a, b = (terrain.height(each.real, each.imag) for each in (places, places + left, places - left))
    return z, abs(np.diff(z) / np.diff(places)), abs(a - b) / 2


def osm_xml(rows):
    """With the negative, falling numbers that an editor gives to what it has not uploaded."""
    nodes, ways = [], []
    for geometry, tags in rows:
        points = valley.to_degrees(shapely.get_coordinates(geometry))
        numbers = [-1 - len(nodes) - k % (len(points) - (geometry.area > 0)) for k in range(len(points))]
        nodes += [
            f'<node id="{n}" lat="{lat:.8f}" lon="{lon:.8f}"/>'
            for n, (lon, lat) in dict(zip(numbers, points, strict=True)).items()
        ]
        parts = [
            *(f'<nd ref="{n}"/>' for n in numbers),
            *(f'<tag k="{k}" v="{v.replace("&", "&amp;")}"/>' for k, v in tags.items()),
        ]
        ways.append(f'<way id="{-1 - len(ways)}">{"".join(parts)}</way>')
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">{"".join(nodes + ways)}</osm>'.encode()
    )


def write_layers(name, crs="EPSG:4326", **options):
    """A layer for each row, by GDAL. A name with {} is a file for each."""
    for number, (geometry, tags) in enumerate(ROWS):
        moved = shapely.transform(
            geometry, lambda at: np.transpose(valley.transform("EPSG:4326", crs, *valley.to_degrees(at).T))
        )
        columns = [np.array([value], object) for value in tags.values()]
        pyogrio.raw.write(
            name.format(number),
            shapely.to_wkb([moved]),
            columns,
            list(tags),
            layer=f"layer{number}",
            crs=crs,
            geometry_type=moved.geom_type,
            **options,
        )
    return sorted({name.format(number) for number in range(len(ROWS))})


def zipped(name, *files):
    with zipfile.ZipFile(name, "w") as archive:
        for file in files:
            archive.write(file)
    return name


def written(name, content):
    Path(name).write_bytes(content)
    return name


def mbtiles():
    tiles = valley.tiles_at(
        shapes=[
            ("transportation", valley.STREET, {"class": "primary"}),
            ("transportation_name", valley.STREET, {"name": "Café & Co"}),
            ("building", HOUSE, {"render_height": 14.0}),
            ("water", POND, {"class": "lake"}),
        ]
    )
    fields = {"class": "String", "name": "String", "render_height": "Number"}
    layers = [
        {"id": name, "fields": fields}
        for name in ("transportation", "transportation_name", "building", "water")
    ]
    facts = {"format": "pbf", "minzoom": 14, "maxzoom": 14, "attribution": '<a href="x">&copy; Our tiles</a>'}
    with closing(sqlite3.connect("tiles.mbtiles")) as file, file:
        file.execute("CREATE TABLE metadata (name text, value text)")
        file.execute("CREATE TABLE tiles (zoom_level int, tile_column int, tile_row int, tile_data blob)")
        file.executemany(
            "INSERT INTO metadata VALUES (?, ?)",
            [*facts.items(), ("json", json.dumps({"vector_layers": layers}))],
        )
        rows = [(14, x, 2**14 - 1 - y, tiles(14, x, y)) for x in range(8691, 8697) for y in range(5793, 5799)]
        file.executemany("INSERT INTO tiles VALUES (?, ?, ?, ?)", [row for row in rows if row[3]])
    return "tiles.mbtiles"


def kml():
    def placemark(geometry, tags):
        points = "<coordinates>{}</coordinates>".format(
            " ".join(f"{a},{b}" for a, b in valley.to_degrees(shapely.get_coordinates(geometry)))
        )
        ring = f"<outerBoundaryIs><LinearRing>{points}</LinearRing></outerBoundaryIs>"
        shape = f"<Polygon>{ring}</Polygon>" if geometry.area else f"<LineString>{points}</LineString>"
        data = "".join(f'<Data name="{k}"><value>{v}</value></Data>' for k, v in tags.items() if k != "name")
        name = tags.get("name", "").replace("&", "&amp;")
        return f"<Placemark><name>{name}</name><ExtendedData>{data}</ExtendedData>{shape}</Placemark>"

    body = "".join(placemark(*row) for row in ROWS)
    return written(
        "doc.kml",
        f'<?xml version="1.0"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>'.encode(),
    )


FORMATS = {
    "osm": lambda: written("a.osm", osm_xml(ROWS)),
    "osm.gz": lambda: written("a.osm.gz", gzip.compress(osm_xml(ROWS))),
    "osm.bz2": lambda: written("a.osm.bz2", bz2.compress(osm_xml(ROWS))),
    "geojson from Windows": lambda: written(
        "a b!.json",
        json.dumps(json.loads(valley.geojson(ROWS)), indent=1, ensure_ascii=False)
        .replace("\n", "\r\n")
        .encode("utf-8-sig"),
    ),
    "kml": kml,
    "kmz": lambda: zipped("a.kmz", kml()),
    "gpkg in another system": lambda: write_layers("a.gpkg", "EPSG:3035"),
    "shapefiles": lambda: write_layers("part{}.shp", "EPSG:32633"),
    "zipped shapefiles": lambda: write_layers("part{}.shp") and zipped("a.zip", *Path().glob("part*")),
    "mbtiles": mbtiles,
}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_puts_the_same_things_in_the_same_places(kind):
    terrain = sim.load_terrain(valley.write_map("map.tif"), features=FORMATS[kind]())
    x, y = valley.on(terrain, valley.STREET)
    assert (terrain.surface(x, y) == "asphalt").all() and terrain.land.road_name(x[99], y[99]) == "Café & Co"
    (house,) = (each for each in terrain.features if each.kind == "building")
    wanted = shapely.Polygon(np.transpose(valley.on(terrain, HOUSE.exterior.coords)))
    assert house.height == 14 and shapely.Polygon(house.points).hausdorff_distance(wanted) < 0.5
    assert (terrain.water_depth(*valley.on(terrain, [(-300, -200), (-300, -130)])) > 2).tolist() == [
        True,
        False,
    ]
    assert terrain.credits == {"osm": ("© OpenStreetMap contributors",), "mbt": ("© Our tiles",)}.get(
        kind[:3], ()
    )
    assert terrain.surface(*terrain.start()[:2]) == "asphalt"


@pytest.mark.parametrize(
    ("tags", "dimension", "wanted"),
    [
        ({"highway": "primary"}, LINE, ("road", "asphalt", 7.5)),
        ({"highway": "primary_link"}, LINE, ("road", "asphalt", 5.0)),
        ({"highway": "residential", "width": "3,5 m", "surface": "gravel"}, LINE, ("road", "gravel", 3.5)),
        ({"HIGHWAY": "secondary", "lanes": 4}, LINE, ("road", "asphalt", 12.5)),
        ({"highway": "service", "width": "10'"}, LINE, ("road", "asphalt", 3.048)),
        ({"highway": "service", "width": "wide", "tunnel": "no"}, LINE, ("road", "asphalt", 4.0)),
        ({"highway": "track", "other_tags": '"tracktype"=>"grade4"'}, LINE, ("road", "dirt", 3.4)),
        ({"fclass": "track_grade2", "tunnel": "F"}, LINE, ("road", "gravel", 3.4)),
        ({"highway": "footway", "surface": "asphalt"}, LINE, ("path", "gravel", 1.5)),
        ({"highway": "primary", "tunnel": "yes"}, LINE, None),
        ({"highway": "proposed"}, LINE, None),
        ({"highway": "footway", "footway": "sidewalk"}, LINE, None),
        ({"leisure": "track"}, LINE, None),
        ({"waterway": "river", "width": 12}, LINE, ("stream", "", 12.0)),
        (
            {"building": "house", "building:levels": "3", "landuse": "forest"},
            POLYGON,
            ("building", "", 0, 11.5),
        ),
        ({"building": "no", "natural": "glacier"}, POLYGON, ("area", "snow")),
        ({"natural": "water", "water": "river"}, POLYGON, ("river",)),
        ({"natural": "scree"}, POLYGON, ("area", "rock")),
        ({"landuse": "farmland"}, POLYGON, ("area", "field")),
        ({"kind": "woods"}, POLYGON, ("area", "woods")),
        ({"boundary": "administrative", "place": "town"}, POLYGON, None),
    ],
)
def test_tags_give_the_kind_surface_and_size(tags, dimension, wanted):
    meaning = meaning_of(
        tags_of([key.lower().replace(":", "_") for key in tags], tags.values()), dimension, "lines"
    )
    assert (meaning and meaning[: len(wanted)]) == wanted


def test_on_coarse_heights_roads_are_graded_and_meet_at_one_height_and_paths_are_not():
    def rough(x, y):
        return valley.relief(x, y) + 9 * np.sin(x / 37) * np.cos(y / 51)

    path, crossing = LineString([(-600, 200), (-300, 500)]), LineString([(-400, -200), (-380, 150)])
    roads = [valley.STREET, valley.SIDE_STREET, valley.HAIRPINS, crossing]
    terrain = opened(
        [*((each, {"highway": "tertiary"}) for each in roads), (path, {"highway": "path"})], rough, 45
    )
    grades, across = (np.concatenate([profile(terrain, each)[k] for each in roads]) for k in (1, 2))
    assert np.percentile(grades, 99) < 0.18 and grades.max() < 0.22 and np.percentile(across, 99) < 0.08
    bare = sim.load_terrain("map.tif")
    assert np.percentile(np.concatenate([profile(bare, each)[1] for each in roads]), 90) > 0.2
    assert np.median(abs(profile(terrain, valley.STREET)[0] - profile(bare, valley.STREET)[0])) < 2.5
    assert np.array_equal(profile(terrain, path)[0], profile(bare, path)[0])
    assert (terrain.surface(*valley.on(terrain, path)) == "dirt").all()
    assert "dirt" not in terrain.surface(*valley.on(terrain, path.offset_curve(1.0)))


def test_on_lidar_a_steep_road_changes_little_and_a_bridge_keeps_its_deck():
    def surveyed(x, y):
        """A road of 24% on a ledge, and a gorge across it where the survey has left out the bridge."""
        return 500 + 0.24 * x + 0.5 * (y - np.clip(y, -5, 5)) - np.clip(20 - 0.8 * abs(x - 60), 0, None)

    parts = [((-140, 0), (32, 0)), ((32, 0), (88, 0)), ((88, 0), (140, 0))]
    terrain = opened(
        [
            (LineString(each), {"highway": "tertiary", "bridge": "yes" if k == 1 else "no"})
            for k, each in enumerate(parts)
        ],
        surveyed,
        1,
        300,
    )
    x = np.arange(-130.0, 131, 2)
    assert profile(terrain, LineString([(-130, 0), (130, 0)]))[0] == pytest.approx(500 + 0.24 * x, abs=0.12)
    across = np.column_stack([np.full(40, 60), np.linspace(2, 6, 40)])
    assert (
        terrain.solid(*valley.on(terrain, across)).any()
        and not terrain.solid(*valley.on(terrain, across - (160, 0))).any()
    )


def test_streams_run_downhill_into_their_lake_and_roads_rise_over_them():
    def lumpy(x, y):
        return 800 + 0.04 * y + 3 * np.sin(y / 40) * (y > -100)

    course = LineString([(-300, -200), (-280, 100), (-300, 600)])  # drawn uphill, as some are
    terrain = opened([*ROWS, (course, {"waterway": "stream", "width": "4"})], lumpy)
    x, y = valley.on(terrain, LineString([(-280, 100), (-300, 595)]))
    surface = terrain.height(x, y) + terrain.water_depth(x, y)
    assert (terrain.water_depth(x, y) > 0.1).all() and (np.diff(surface) > -1e-3).all()
    assert abs(surface - lumpy(0, np.linspace(100, 595, len(x)))).max() < 5
    (lake,) = (each for each in terrain.features if each.kind == "lake")
    mouth = valley.on(terrain, [(-296, -140)])
    assert terrain.height(*mouth) + terrain.water_depth(*mouth) == pytest.approx(lake.level, abs=0.25)
    assert 789.5 < lake.level < 792 and not terrain.water_depth(*valley.on(terrain, valley.STREET)).any()


def test_streets_stay_free_and_houses_keep_their_yards():
    arch, close = box(290, 5, 310, 35), box(-520, -9.8, -490, 5)
    yard = box(400, 100, 440, 140).difference(box(412, 112, 428, 128))
    terrain = opened([ROWS[0], *((each, {"building": "yes"}) for each in (arch, close, yard))])
    for aside in (-1.2, 0, 1.2):
        assert not terrain.solid(*valley.on(terrain, valley.STREET.offset_curve(aside))).any()
    probes = [(300, 8), (300, 32), (-505, -5), (405, 120), (435, 120), (420, 120)]
    assert terrain.solid(*valley.on(terrain, probes)).tolist() == [True] * 5 + [False]


def test_a_road_narrows_between_houses_and_widens_in_a_hairpin():
    lane, houses = (
        LineString([(-200, -300), (200, -300)]),
        [box(0, -310, 30, -302.4), box(0, -297.6, 30, -290)],
    )
    hairpin = LineString(
        [(-99, 0), *Point(0, 7).buffer(7).exterior.coords[16::-1], (4.95, 11.95), (0, 14), (-99, 14)]
    )
    terrain = opened(
        [
            *((each, {"highway": "tertiary"}) for each in (lane, hairpin)),
            *((each, {"building": "yes"}) for each in houses),
        ]
    )
    kept = [shapely.Polygon(each.points).area for each in terrain.features if each.kind == "building"]
    assert kept == pytest.approx([228, 228], abs=1)
    for across, width in ((LineString([(0, 7), (20, 7)]), 9.2), (LineString([(-70, -7), (-70, 7)]), 6.0)):
        x, y = valley.on(terrain, shapely.get_coordinates(across.segmentize(0.1)))
        assert (terrain.surface(x, y) == "asphalt").sum() / 10 == pytest.approx(width, abs=0.6)


def test_a_road_that_the_data_cut_into_scraps_is_one_and_its_houses_follow_it_into_a_cutting():
    def hill(x, y):
        return 800 + 40 * np.exp(-((x / 70) ** 2))

    scraps = [
        (LineString([(x, 0.2 * (x % 3)), (x + 19.5, 0)]), {"highway": "tertiary"})
        for x in range(-400, 400, 20)
    ]
    terrain = opened([*scraps, (box(-5, 6, 5, 14), {"building": "yes"})], hill)
    (house,), roads = (
        [each for each in terrain.features if each.kind == kind] for kind in ("building", "road")
    )
    street = float(terrain.height(*valley.on(terrain, [(0, 0)]))[0])
    assert len(roads) == 1 and street < 832 and abs(house.level - street) < 2


def test_a_wide_river_falls_in_steps_and_an_unmarked_crossing_gets_a_causeway():
    river, street = box(-2000, -40, 2000, 40), LineString([(100, -300), (100, 300)])
    rows = [(river, {"natural": "water", "water": "river"}), (street, {"highway": "primary"})]
    terrain = opened(rows, lambda x, y: 100 + 0.002 * x + np.clip(abs(y) - 40, 0, 200) * 0.05, size=3000)
    x, y = valley.on(terrain, [(-1300, 0), (0, 0), (1300, 0), (100, 0)])
    surface = terrain.height(x, y) + terrain.water_depth(x, y)
    assert (
        surface[:3] == pytest.approx([97.4, 100, 102.6], abs=0.7)
        and (terrain.water_depth(x, y)[:3] > 2).all()
    )
    assert terrain.water_depth(x[3], y[3]) == 0 and surface[3] > surface[1] + 0.5
    assert terrain.solid(
        *valley.on(terrain, np.column_stack([np.linspace(103, 107, 30), np.zeros(30)]))
    ).any()


def test_a_large_wood_and_lake_have_no_seams_and_keep_their_holes_when_saved():
    wood = box(-2400, 200, 2400, 2400).difference(box(500, 700, 700, 900))
    lake = box(-2400, -2400, 2400, -200).difference(Point(600, -800).buffer(80))
    rows = [(wood, {"landuse": "forest"}), (lake, {"natural": "water"})]
    first = opened(rows, lambda x, y: 300.0, 100, 5000, scenery="forest")
    assert len([each for each in first.features if each.kind == "lake"]) > 4
    sim.save_terrain(first, "kept.hilldrive")
    for terrain in (first, sim.load_terrain("kept.hilldrive"), pickle.loads(pickle.dumps(first))):
        x, y = valley.on(terrain, LineString([(-2300, -500), (2300, -500), (2300, -2300)]))
        assert terrain.water_depth(x, y) == pytest.approx(4)
        depths = terrain.water_depth(*valley.on(terrain, [(600, -800), (674, -800), (688, -800)]))
        assert (depths > 0).tolist() == [False, False, True]
        x, y = valley.on(terrain, LineString([(-2300, 500), (2300, 500), (2300, 2300)]))
        for step in (1.0, 256.0):
            assert (
                terrain.land.cover(x[::4], y[::4], x[::4] * 0 + 300, x[::4] * 0, step).woods[50:-80].min()
                == 1
            )
        for middle in ((600, 800), (0, 0), (1500, 0)):  # the hole, and land that the data leave open
            (x,), (y,) = valley.on(terrain, [middle])
            assert not len(terrain.obstacles(x - 80, y - 80, x + 80, y + 80))


def test_roads_alone_leave_the_scenery_its_woods():
    terrain = opened(ROWS[:1], scenery="forest")
    assert (
        len(terrain.obstacles(0, 900, 1500, 1500))
        == len(sim.load_terrain("map.tif", scenery="forest").obstacles(0, 900, 1500, 1500))
        > 1000
    )


def test_only_what_lies_on_the_map_is_kept_and_broken_shapes_are_counted():
    bow_tie = shapely.Polygon([(200, 200), (230, 230), (230, 200), (200, 230)])
    rows = [
        (LineString([(-9000, -300), (9000, -300)]), {"highway": "trunk"}),
        (bow_tie, {"building": "yes"}),
        (box(5000, 0, 5010, 10), {"building": "yes"}),
    ]
    data = json.loads(valley.geojson(rows))
    data["features"].append(
        {
            "type": "Feature",
            "properties": {"highway": "trunk"},
            "geometry": {"type": "LineString", "coordinates": [valley.HERE] * 2},
        }
    )
    terrain = sim.load_terrain(
        valley.write_map("map.tif"), features=written("a.geojson", json.dumps(data).encode())
    )
    points = np.vstack([each.points for each in terrain.features])
    assert points.min() >= 0 and points.max() <= 1500 and np.ptp(points[:, 0]) > 1490
    assert sum(each.kind == "building" for each in terrain.features) == 2
    assert "1 mended and 1 skipped" in terrain.notes[-1]


def test_shapes_with_no_tags_are_guessed_aloud():
    terrain = opened([(valley.STREET, {"id": 1}), (HOUSE, {"id": 2}), (POND, {"id": 3})])
    assert {each.kind for each in terrain.features} == {"road", "building"}
    assert "2 lines and small outlines" in terrain.notes[-2] and "1 other" in terrain.notes[-1]


def test_past_a_limit_the_widest_roads_are_kept(monkeypatch):
    monkeypatch.setitem(importing.MOST_METRES, "road", 1500)
    terrain = opened([(valley.HAIRPINS, {"highway": "track"}), ROWS[0]])
    assert {each.surface for each in terrain.features} == {"asphalt"} and "only the widest" in terrain.notes[
        -1
    ]


def test_a_layer_past_the_limit_is_refused_and_one_near_it_is_read_whole(monkeypatch):
    monkeypatch.setattr("sim.terrain.formats.vectors.reading.MOST_SHAPES", 20)
    houses = [(box(20 * k, 0, 20 * k + 9, 9), {"building": "yes"}) for k in range(21)]
    assert len(opened(houses[:20]).features) == 20
    with pytest.raises(sim.InputError, match="over 20 shapes"):
        opened(houses)


def virtual_table():
    write_layers("a.gpkg")
    with closing(sqlite3.connect("a.gpkg")) as file, file:
        file.execute("PRAGMA writable_schema = ON")
        statement = "CREATE VIRTUAL TABLE other USING VirtualOGR('other.geojson')"
        file.execute("INSERT INTO sqlite_master VALUES ('table', 'other', 'other', 0, ?)", (statement,))
    return "a.gpkg"


VRT = (
    b"<OGRVRTDataSource><OGRVRTLayer name='other'><SrcDataSource>other.geojson</SrcDataSource>"
    b"</OGRVRTLayer></OGRVRTDataSource>"
)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (
            lambda: written("far.geojson", valley.geojson(ROWS, (20.0, 10.0)).encode()),
            r"far.geojson: nothing in it lies on the map. It covers longitude 19.99\d+ to 20.00.*"
            r" the map longitude 11.0\d+ to 11.0\d+ and latitude 46.49",
        ),
        (
            lambda: written("a.geojson", valley.geojson([(valley.STREET, {"power": "line"})]).encode()),
            "no road, building",
        ),
        (lambda: "none.osm", "none.osm: there is no such file"),
        (lambda: written("a.osm", b""), "empty"),
        (lambda: written("a.osm", osm_xml(ROWS)[:-900]), "a.osm: it is truncated or damaged"),
        (lambda: written("a.geojson", valley.geojson(ROWS).encode()[:-900]), "truncated or damaged"),
        (lambda: written("a.osm.pbf", b"<html>Not found</html>"), "holds no OpenStreetMap data"),
        (lambda: Path(write_layers("p{}.shp")[0]).with_suffix(".shx").unlink() or "p0.dbf", "needs p0.shx"),
        (lambda: written("a.kml", VRT), "holds no OpenStreetMap data"),
        (lambda: written("a.kml", b"<kml></kml>" + VRT), "a.kml: it (is truncated|has no road)"),
        (
            lambda: written("a.geojson", b'{"crs": {"type": "link", "properties": {"href": "other.prj"}}}'),
            "links are not followed",
        ),
        (virtual_table, "links are not followed"),
    ],
)
def test_a_file_that_is_of_no_use_is_named_with_the_cause(make, words):
    written("other.geojson", valley.geojson(ROWS).encode())
    with pytest.raises(sim.InputError, match=words):
        sim.load_terrain(valley.write_map("map.tif"), features=make())


def test_gdal_is_denied_the_network(serve):
    """JSON's escapes hide this link from our own check."""
    services, data = serve(None), json.loads(valley.geojson(ROWS))
    text = json.dumps({"crs": {"type": "link", "properties": {"href": services.url + "/crs"}}} | data)
    terrain = sim.load_terrain(
        valley.write_map("map.tif"),
        features=written("a.geojson", text.replace('"crs"', '"\\u0063rs"').encode()),
    )
    assert terrain.features and not services.asked


def test_features_need_a_map_that_knows_its_place_and_pyogrio(monkeypatch):
    np.save("map.npy", np.zeros((9, 9)))
    name = FORMATS["osm"]()
    with pytest.raises(sim.InputError, match="does not know where on Earth"):
        sim.load_terrain("map.npy", features=name)
    with pytest.raises(sim.InputError, match=r"has no heights.*--features a\.osm"):
        sim.load_terrain(name)
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(sim.InputError, match="pip install pyogrio"):
        sim.load_terrain(valley.write_map("map.tif"), features=name)


REAL = Path(os.environ.get("HILLDRIVE_MAPS", "none")).resolve().parent / "places"


@pytest.mark.skipif(
    not (REAL / "andorra.osm.pbf").exists(), reason="needs a real extract beside HILLDRIVE_MAPS"
)
def test_andorra_s_streets_from_a_real_extract():
    terrain = sim.load_terrain(REAL / "N42E001.hgt.zip", features=REAL / "andorra.osm.pbf")
    _, _, lines, _ = pyogrio.raw.read(
        REAL / "andorra.osm.pbf", layer="lines", where="name LIKE '%Coll d_Ordino'"
    )
    x, y = terrain.from_lonlat(*shapely.get_coordinates(shapely.from_wkb(lines)).T)
    assert len(x) > 200 and np.mean((terrain.surface(x, y) == "asphalt") & ~terrain.solid(x, y)) > 0.99
    assert ("Ordino", "town") in [each[:2] for each in terrain.labels]
