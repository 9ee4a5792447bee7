"""Lines as phones, GIS programs and spreadsheets write them."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sim
from sim.terrain.formats.tracks import is_track_file
from sim.terrain.georeference import Affine, Georeference

METRES = np.array([(100.0, 200.0), (150.0, 260.0), (400.0, 270.0), (420.0, 500.0)])
DEGREES = METRES * (2e-5, 1e-5) + (7, 46)
(A, B, C, D), LINE = DEGREES.tolist(), DEGREES.tolist()


@pytest.fixture
def terrain():
    terrain = sim.HeightMap(np.zeros((7, 7)), 100)
    terrain.georeference = Georeference(Affine(2e-5, 0, 7, 0, 1e-5, 46), "EPSG:4326")
    return terrain


def points(tag, *places, inner=""):
    return "".join(f'<{tag} lat="{lat}" lon="{lon}">{inner}</{tag}>' for lon, lat in places)


def gpx(body, version="1/1"):
    return f'<?xml version="1.0"?>\n<gpx xmlns="http://www.topografix.com/GPX/{version}">{body}</gpx>'


def kml(body):
    spaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    return f"<kml {spaces}><Document><Placemark><name>Ride</name>{body}</Placemark></Document></kml>"


def feature(kind, coordinates, **properties):
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": {"type": kind, "coordinates": coordinates},
    }


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": features})


def table(head, row, values=LINE):
    return head + "\n" + "".join(row.format(*each) + "\n" for each in values)


SEGMENTS = "".join(
    f"<trkseg>{each}</trkseg>"
    for each in (points("trkpt", (0, 0), A, A, B, inner="<ele>5</ele>"), points("trkpt", B, C, D))
)
KML = kml(f"<LineString><coordinates>{table('', '{}, {},0')}</coordinates></LineString>")
FILES = {
    "segments.gpx": gpx(f"{points('wpt', C)}<trk>{SEGMENTS}</trk>"),
    "route.GPX": "\n" + gpx(f"<rte>{points('rtept', *LINE)}</rte>", "1/0"),
    "line.kml": KML,
    "timed.kml": kml(f"<gx:Track>{table('', '<when>2026</when><gx:coord>{} {} 9</gx:coord>')}</gx:Track>"),
    "bare.geojson": json.dumps({"type": "LineString", "coordinates": [[*each, 9] for each in LINE]}),
    "parts.json": collection(feature("Point", A), feature("MultiLineString", [[A, B], [C, D]], name="Ride")),
    "phone.csv": table("time,Latitude,Longitude,altitude", "12:00,{1},{0},800"),
    "german.csv": table("Sonntag;\n;\nlon;lat", "{};{}").replace(".", ","),
    "metres.csv": table("x,y", "{},{}", METRES),
    "route.csv": table("x,y,z,yaw,time,lon,lat", "1,2,3,0,0,{},{}"),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_form_gives_the_same_line(terrain, name, encoding):
    Path(name).write_text(
        FILES[name].lstrip() if name != "route.GPX" else FILES[name],
        encoding if name != "route.GPX" else "utf-8",
    )
    assert sim.load_track(name, terrain) == pytest.approx(METRES, abs=1e-4)
    assert is_track_file(Path(name))


def test_a_kmz_and_a_table_with_no_header(terrain):
    with zipfile.ZipFile("ride.kmz", "w") as archive:
        archive.writestr("doc.kml", KML)
    Path("bare.csv").write_text(table("", "{} {}", METRES))
    for name in ("ride.kmz", "bare.csv"):
        assert sim.load_track(name, terrain) == pytest.approx(METRES, abs=1e-4)


def test_a_table_may_be_in_the_maps_own_coordinates(terrain):
    terrain.georeference = Georeference(Affine(1, 0, 500_000, 0, 1, 5_100_000), "EPSG:32632")
    Path("utm.csv").write_text(table("Easting,Northing", "{},{}", METRES + np.array([500_000, 5_100_000])))
    assert sim.load_track("utm.csv", terrain) == pytest.approx(METRES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILES["segments.gpx"][:-30], "damaged"),
        (gpx(f"<trk><trkseg>{points('trkpt', A, A)}</trkseg></trk>"), "at least two different points"),
        (gpx(f"<rte>{points('rtept', A, ('east', 4))}</rte>"), "damaged"),
        (gpx(f"<rte>{points('rtept', A, ('nan', 4))}</rte>"), "not a number"),
        (collection(feature("LineString", [[46, 107], [46, 108]])), "not longitudes and latitudes"),
        ('{"type": "LineString"}', "damaged"),
        ('{"type": "LineString", "coordinates": [[7], [46], [8], [46]]}', "damaged"),
        ("name,age\nAnn,4\n", "no table with columns x and y"),
        ("x,y\n1,2\n3,four\n", "line 3"),
        ("", "empty|no table"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(terrain, text, cause):
    Path("bad.gpx").write_text(text)
    with pytest.raises(sim.InputError, match=rf"bad\.gpx: .*({cause})"):
        sim.load_track("bad.gpx", terrain)


def test_a_ride_on_ground_that_is_nowhere_names_the_place_to_ask_for():
    Path("ride.gpx").write_text(FILES["segments.gpx"])
    with pytest.raises(sim.InputError, match=r'--place "46\.00265, 7\.00550"'):
        sim.load_track("ride.gpx", sim.PerlinTerrain())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("road.geojson", collection(feature("LineString", LINE, highway="track"))),
        ("two.geojson", collection(feature("LineString", [A, B]), feature("LineString", [C, D]))),
        ("house.geojson", collection(feature("LineString", LINE), feature("Polygon", [[A, B, C, A]]))),
        ("survey.csv", table("x,y,z", "{},{},5", np.mgrid[:9, :9].reshape(2, -1).T)),
        ("grid.csv", "1,2,3\n4,5,6\n7,8,9\n"),
    ],
)
def test_dropped_roads_and_height_maps_are_no_tracks(name, text):
    Path(name).write_text(text)
    assert not is_track_file(Path(name))
