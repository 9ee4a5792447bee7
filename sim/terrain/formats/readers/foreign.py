"""Files that people mistake for height maps: what each is, and one command that makes it a map."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

_TRANSLATE = "gdal_translate {} map.tif"
_CLOUD = "pdal translate {} map.tif --writers.gdal.resolution=1 --writers.gdal.output_type=min"


class _Kind(NamedTuple):
    signature: bytes
    """A pattern for the start of the file."""
    suffixes: str
    name: str
    remedy: str


_KINDS = [
    _Kind(
        rb"version https://git-lfs",
        "",
        "a Git LFS pointer, not the map itself",
        "Fetch it with: git lfs pull",
    ),
    _Kind(
        rb"/annex/objects/", "", "a git-annex pointer, not the map itself", "Fetch it with: git annex get {}"
    ),
    _Kind(rb"LASF", ".las .laz", "a LAS or LAZ point cloud", f"Convert it with: {_CLOUD}"),
    _Kind(rb"ASTM-E57", ".e57", "an E57 point cloud", f"Convert it with: {_CLOUD}"),
    _Kind(rb"ply\r?\n", ".ply .pcd", "a point cloud or a mesh", f"Convert it with: {_CLOUD}"),
    _Kind(rb"7z\xbc\xaf\x27\x1c", ".7z", "a 7-Zip archive", "Unpack it with: 7z x {}"),
    _Kind(rb"Rar!\x1a\x07", ".rar", "a RAR archive", "Unpack it with: 7z x {}"),
    _Kind(rb"\x28\xb5\x2f\xfd", ".zst", "packed with Zstandard", "Unpack it with: unzstd {}"),
    _Kind(
        rb"(?s)\W*<.*(VRTDataset|GDAL_WM|GDALTileIndex|MRF_META|WCS_GDAL)",
        ".vrt .gti .mrf .til",
        "a virtual raster, which points to other files, and links are not followed",
        f"Open those files, or if you trust it, convert it with: {_TRANSLATE}",
    ),
    _Kind(
        rb"(?is)\W*(<\?xml[^>]*>\s*)?<(!doctype html|html|Error>|[\w:]*ExceptionReport)",
        "",
        "a web page, not a PNG, JPEG or BMP picture or any other map",
        "The download failed, or needs a login: download it again",
    ),
    _Kind(
        rb"(?s)\W*<.*fgd\.gsi\.go\.jp",
        "",
        "a JPGIS (GML) elevation model from Japan's GSI",
        "Convert it with QGIS's QuickDEM4JP plugin, or download GSI's elevation tiles",
    ),
    _Kind(
        rb"\0\0\x27\x0a\0{20}",
        ".shp .geojson .gml .kml .kmz .dxf .gpx",
        "a vector file, such as contour lines or spot heights",
        "Roads and buildings go on a map with --features. "
        "Make a table of its points with: ogr2ogr -explodecollections -lco GEOMETRY=AS_XYZ points.csv {}, "
        "or a map of its lines with: gdal_grid -a linear -zfield HEIGHT_FIELD {} map.tif",
    ),
    _Kind(
        rb"(?s)\0\0.{4}OSMHeader|\W*(<\?xml[^>]*>\s*)?<osm\s",
        ".osm .pbf",
        "OpenStreetMap data, which has no heights",
        "Open a height map of the same place, and add: --features {}",
    ),
    _Kind(
        rb"\xd0\xcf\x11\xe0\xa1\xb1",
        ".xlsx .xls .ods",
        "a spreadsheet",
        "Save it as CSV, or convert it with: soffice --convert-to csv {}",
    ),
    _Kind(rb"\x76\x2f\x31\x01", ".exr", "an OpenEXR picture", "Convert it with: magick {} -depth 16 map.png"),
    _Kind(rb"8BPS\0", ".psd .xcf", "a layered picture", "Convert it with: magick {} -flatten map.png"),
    _Kind(
        rb"PDS_VERSION_ID|LBLSIZE=|Object = IsisCube|NITF0|PCIDSK  ",
        ".ecw .sid .lbl .cub .ddf .mpr .pix .hdf .mbtiles",
        "a raster whose driver can follow links, or is not part of rasterio",
        f"If you trust it, convert it with: {_TRANSLATE}",
    ),
    _Kind(rb"glTF\x02", ".obj .stl .glb .gltf .fbx", "a 3D mesh", "Save its points as a table of x, y and z"),
    _Kind(rb"(?!)", ".zip .gz .tgz .tar", "not the archive that its name says", "Download it again"),
    _Kind(rb"%PDF-", "", "a PDF document", "Look for the download that is marked DEM or DTM"),
]


def describe_foreign(path: Path, head: bytes, by_name: bool) -> str | None:
    """What the file is and what to do, going by its first bytes or, if `by_name`, by its extension."""
    for kind in _KINDS:
        if path.suffix.lower() in kind.suffixes.split() if by_name else re.match(kind.signature, head):
            return f"it is {kind.name}. {kind.remedy.replace('{}', shlex.quote(path.name))}"
    return None
