"""A made-up valley with a village, in metres from its middle, that can be put anywhere on Earth."""

import json

import numpy as np
import pytest
import shapely
from services import tiles_of

transform = pytest.importorskip("rasterio.warp").transform
HERE = 11.02, 46.5
CORNER = 11.030195, 46.498266  # with its middle here, four tiles of zoom 14 meet in one of its houses
TOWNS = [
    (HERE, {"name": "Talheim", "state": "Upper Vale", "country": "Nowhere"}),
    ((11.3, 46.7), {"name": "Talhof"}),
]
STREET = shapely.LineString([(-700, -20), (-200, 0), (0, 0), (200, 10), (700, 60)])
SIDE_STREET = shapely.LineString([(100, 5), (110, -150)])  # it ends between two of the street's points
BENDS = [
    (-100, 0),
    (-100, 60),
    *(
        (x, y + d)
        for y in (80, 160)
        for x, d in ((120, 0), (135, 12), (120, 25), (-120, 40), (-135, 52), (-120, 65))
    ),
]
HAIRPINS = shapely.LineString(BENDS)
HOUSES = [shapely.box(x, 9, x + 12, 19) for x in (-60, -40, -20, 0, 20, 40)]
WOOD = shapely.box(-900, 300, 900, 900).difference(shapely.box(-60, 400, 60, 520))
LAKE = shapely.Point(-350, -250).buffer(140).difference(shapely.Point(-350, -250).buffer(40))
SHAPES = [
    ("transportation", STREET, {"class": "primary"}),
    ("transportation", SIDE_STREET, {"class": "minor"}),
    ("transportation", HAIRPINS, {"class": "secondary"}),
    (
        "transportation",
        shapely.LineString([(300, -300), (500, -300)]),
        {"class": "minor", "brunnel": "tunnel"},
    ),
    ("transportation", shapely.LineString([(300, -200), (500, -200)]), {"class": "rail"}),
    ("transportation_name", STREET, {"class": "primary", "name": "Hauptstraße"}),
    *(("building", each, {"render_height": 11.0}) for each in HOUSES),
    ("landcover", WOOD, {"class": "wood", "subclass": "forest"}),
    ("landuse", shapely.box(-900, -900, 900, -500), {"class": "residential"}),
    ("water", LAKE, {"class": "lake"}),
    ("water_name", shapely.Point(-350, -330), {"class": "lake", "name": "Ringsee"}),
    ("place", shapely.Point(0, 0), {"class": "village", "name": "Talheim"}),
    ("mountain_peak", shapely.Point(300, 450), {"class": "peak", "name": "Horn"}),
]


def relief(x, y):
    """A floor that tilts east, a steep side to the north, and a lone mountain 12 km to the east."""
    side = 0.3 * np.clip(y - 30, 0, 900)
    return (
        800 + 0.02 * np.clip(x, -2000, 2000) + side + 3000 * np.exp(-(((x - 12_000) ** 2 + y**2) / 2500**2))
    )


def _local(centre):
    return f"+proj=aeqd +lon_0={centre[0]} +lat_0={centre[1]} +datum=WGS84"


def to_degrees(points, centre=HERE):
    """By PROJ. Longitudes run on past 180, so that a shape stays whole."""
    lon, lat = transform(_local(centre), "EPSG:4326", *np.transpose(points))
    return np.column_stack([(np.subtract(lon, centre[0]) + 180) % 360 - 180 + centre[0], lat])


def heights_at(centre=HERE, shape=relief):
    (east, _), (_, north) = (to_degrees([(100, 0), (0, 100)], centre) - centre) / 100
    return lambda lon, lat: shape(((lon - centre[0] + 180) % 360 - 180) / east, (lat - centre[1]) / north)


def tiles_at(centre=HERE, shapes=SHAPES):
    return tiles_of(
        [
            (layer, shapely.transform(each, lambda at: to_degrees(at, centre)), facts)
            for layer, each, facts in shapes
        ]
    )


def geojson(rows, centre=HERE):
    """Of pairs of a geometry and its attributes."""
    features = [
        {
            "type": "Feature",
            "properties": facts,
            "geometry": shapely.geometry.mapping(shapely.transform(each, lambda at: to_degrees(at, centre))),
        }
        for each, facts in rows
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)


def on(terrain, points, centre=HERE):
    """The x and y on a terrain of points in the valley's metres, or of one every 2 m along a line."""
    if isinstance(points, shapely.Geometry):
        points = shapely.get_coordinates(shapely.segmentize(points, 2.0))
    return terrain.from_lonlat(*to_degrees(np.reshape(points, (-1, 2)), centre).T)


def write_map(path, shape=relief, spacing=30.0, size=1500):
    """A GeoTIFF in UTM, whose grid is turned by 1.5 degrees from the valley's."""
    import rasterio

    (east,), (north,) = transform("EPSG:4326", "EPSG:32632", *np.transpose([HERE]))
    steps = np.arange(-size / 2, size / 2 + 1e-6, spacing)
    grid = np.meshgrid(east + steps, north - steps)
    x, y = np.reshape(transform("EPSG:32632", _local(HERE), *map(np.ravel, grid)), (2, len(steps), -1))
    place = rasterio.Affine(
        spacing, 0, east - (size + spacing) / 2, 0, -spacing, north + (size + spacing) / 2
    )
    with rasterio.open(path, "w", "GTiff", len(steps), len(steps), 1, "EPSG:32632", place, "float32") as file:
        file.write((shape(x, y) + 0 * x).astype(np.float32), 1)
    return path
