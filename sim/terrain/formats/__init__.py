"""Terrain in files: height maps in and out, and saves. A format's library is imported on first use."""

from sim.terrain.formats.export.engines import ENGINES
from sim.terrain.formats.export.writing import export_terrain
from sim.terrain.formats.loading import describe, load_terrain
from sim.terrain.formats.options import (
    BYTE_ORDERS,
    DECIMALS,
    ENCODINGS,
    FIRST_ROWS,
    HEIGHT_UNITS,
    LAYOUTS,
    RAW_TYPES,
)
from sim.terrain.formats.saves import save_terrain

__all__ = [
    "BYTE_ORDERS",
    "DECIMALS",
    "ENCODINGS",
    "ENGINES",
    "FIRST_ROWS",
    "HEIGHT_UNITS",
    "LAYOUTS",
    "RAW_TYPES",
    "describe",
    "export_terrain",
    "load_terrain",
    "save_terrain",
]
