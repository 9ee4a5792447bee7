"""Draw where each vehicle can go: at some headings only (yellow), or at none (red).

Usage: python -m examples.hazards OUT.png [MAP]
The trike, the car and the tank stand side by side. Without a map it shows part of the proving ground.
"""

import sys

import numpy as np
from PIL import Image

import sim

PIXELS = 200  # a side, for each vehicle
YELLOW, RED = (245, 190, 40), (205, 45, 45)


def hazard_map(terrain: sim.Terrain, name: str, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    light = terrain.normal(x, y) @ (-0.5, 0.5, 0.7)
    picture = np.clip(60 + 200 * light, 0, 255)[..., None] * np.ones(3)
    share = sim.passability(terrain, sim.load_vehicle(name), x, y)
    picture[share < 1], picture[share == 0] = YELLOW, RED
    return picture.astype(np.uint8)


def main(output: str, map_file: str | None = None, pixels: int = PIXELS) -> None:
    terrain = sim.load_terrain(map_file) if map_file else sim.proving_ground()
    (west, east), (south, north) = (
        ((0, side) for side in terrain.extent) if map_file else ((205, 335), (228, 300))
    )
    rows = max(round(pixels * (north - south) / (east - west)), 1)
    x, y = np.meshgrid(np.linspace(west, east, pixels), np.linspace(north, south, rows))
    panels = [hazard_map(terrain, name, x, y) for name in ("trike", "car", "tank")]
    Image.fromarray(np.hstack([np.pad(panel, ((0, 0), (2, 2), (0, 0))) for panel in panels])).save(output)


if __name__ == "__main__":
    main(*sys.argv[1:3] or ["hazards.png"])
