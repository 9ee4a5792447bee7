"""Draw where each vehicle would scrape its belly (yellow) or tip over (red), at any heading.

Usage: python -m examples.hazards OUT.png [MAP]
The trike, the car and the tank stand side by side. Without a map it shows part of the proving ground.
"""

import sys

import numpy as np
from PIL import Image

import sim

PIXELS = 200  # a side, for each vehicle
HEADINGS = np.arange(8) * np.pi / 4
# A pose does not need these, so vehicle files do not hold them.
CENTRE_OF_MASS_HEIGHTS = {"trike": 0.75, "car": 0.7, "tank": 1.15}  # m


def tips(pose: sim.Pose, centre_of_mass_height: float) -> np.ndarray:
    """Whether the vertical through the centre of mass leaves the wheels' polygon.

    Seen from a point inside a polygon, no two neighbouring corners are half a turn apart.
    """
    centre = pose.position + pose.rotation[..., 2] * centre_of_mass_height
    to_wheels = pose.contact_points - centre[..., None, :]
    bearings = np.sort(np.arctan2(to_wheels[..., 1], to_wheels[..., 0]))
    return np.diff(bearings, append=bearings[..., :1] + 2 * np.pi).max(axis=-1) > np.pi


def hazard_map(terrain: sim.Terrain, name: str, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    light = terrain.normal(x, y) @ (-0.5, 0.5, 0.7)
    picture = np.clip(60 + 200 * light, 0, 255)[..., None] * np.ones(3)
    vehicle, scraping, tipping = sim.load_vehicle(name), False, False
    for yaw in HEADINGS:
        pose = sim.settle(terrain, vehicle, x, y, yaw)
        scraping |= pose.skid_loads.any(axis=-1)
        tipping |= tips(pose, CENTRE_OF_MASS_HEIGHTS[name])
    picture[scraping], picture[tipping] = (245, 190, 40), (205, 45, 45)
    return picture.astype(np.uint8)


def main(output: str, map_file: str | None = None, pixels: int = PIXELS) -> None:
    terrain = sim.load_terrain(map_file) if map_file else sim.proving_ground()
    (west, east), (south, north) = (
        ((0, side) for side in terrain.extent) if map_file else ((205, 335), (228, 300))
    )
    rows = max(round(pixels * (north - south) / (east - west)), 1)
    x, y = np.meshgrid(np.linspace(west, east, pixels), np.linspace(north, south, rows))
    panels = [hazard_map(terrain, name, x, y) for name in CENTRE_OF_MASS_HEIGHTS]
    Image.fromarray(np.hstack([np.pad(panel, ((0, 0), (2, 2), (0, 0))) for panel in panels])).save(output)


if __name__ == "__main__":
    main(*sys.argv[1:3] or ["hazards.png"])
