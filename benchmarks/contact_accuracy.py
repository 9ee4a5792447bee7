"""How far rims, undersides and belts are from the ground, by `basic` and by `sprung` contact.

    python -m benchmarks.contact_accuracy [MAP ...] [--placements N] [--gravity vertical]

The judge shares nothing with the solver: it samples every rim and the whole underside densely, and asks
`terrain.height` about each sample. The tests use it too.
"""

import argparse
from itertools import pairwise

import numpy as np

import sim
from sim.arrays import Floats
from sim.meshes.belt import belt

RIM_ANGLES = np.radians(np.arange(-90, 90.1, 0.5))  # a sample every 3.5 mm on the built-in wheels
HULL_SPACING = 0.05  # m


def saw_tooth(degrees: float = 20.0, period: int = 8, size: int = 97) -> sim.HeightMap:
    """Sharp crests and troughs that run north and south."""
    from_trough = abs((np.arange(size) + period / 2) % period - period / 2)
    return sim.HeightMap(np.tile(from_trough * np.tan(np.radians(degrees)), (size, 1)), name="saw-tooth")


def placements(terrain: sim.Terrain, count: int, seed: int = 0) -> Floats:
    """Random x, y and yaw: anywhere on a map but its rim, or over 16 km² of endless ground."""
    low, high = ((8, 8), np.subtract(terrain.extent, 8)) if terrain.extent else ((-2e3, -2e3), (2e3, 2e3))
    return np.random.default_rng(seed).uniform((*low, -np.pi), (*high, np.pi), (count, 3)).T


def depth(terrain: sim.Terrain, points: Floats) -> Floats:
    """How far points are under the ground, vertically; negative above it."""
    return terrain.height(points[..., 0], points[..., 1]) - points[..., 2]


def in_world(pose: sim.Pose, body_points: Floats) -> Floats:
    return pose.position[..., None, :] + body_points @ pose.rotation.swapaxes(-1, -2)


def rim_depths(terrain: sim.Terrain, vehicle: sim.Vehicle, pose: sim.Pose) -> Floats:
    """Of each rim's deepest sample, shape (..., wheels)."""
    circle = np.column_stack([np.zeros_like(RIM_ANGLES), np.sin(RIM_ANGLES), -np.cos(RIM_ANGLES)])
    spokes = (circle @ pose.rotation.swapaxes(-1, -2))[..., None, :, :]
    radii = np.array([wheel.radius for wheel in vehicle.wheels])[:, None, None]
    return depth(terrain, pose.wheel_centers[..., None, :] + radii * spokes).max(axis=-1)


def underside_depth(terrain: sim.Terrain, vehicle: sim.Vehicle, pose: sim.Pose) -> Floats:
    """Of the underside's deepest sample, shape (...)."""

    def spaced(start, end):
        return np.linspace(start, end, int(np.linalg.norm(end - start) / HULL_SPACING) + 2)

    profile = np.vstack([spaced(start, end) for start, end in pairwise(vehicle.hull.underside)])
    across = spaced(-vehicle.hull.width / 2, vehicle.hull.width / 2)
    samples = np.column_stack([np.repeat(across, len(profile)), np.tile(profile, (len(across), 1))])
    return depth(terrain, in_world(pose, samples)).max(axis=-1)


def belt_depth(terrain: sim.Terrain, vehicle: sim.Vehicle, pose: sim.Pose, travelled: float = 0.0) -> float:
    """Of the deepest sample on the outer faces of one pose's links, edges included."""
    tracks = vehicle.tracks
    joints = belt(vehicle, pose, terrain, (travelled, travelled))
    links = np.roll(joints, -1, axis=1) - joints
    outward = links[..., ::-1] * (-1, 1) / np.linalg.norm(links, axis=-1, keepdims=True)
    faces = joints + outward * tracks.thickness / 2 + links * np.linspace(0, 1, 5)[:, None, None, None]
    samples = [
        np.column_stack([np.full(face.size // 2, x + across), face.reshape(-1, 2)])
        for x, face in zip((-tracks.x, tracks.x), faces.swapaxes(0, 1), strict=True)
        for across in np.linspace(-tracks.width / 2, tracks.width / 2, 7)
    ]
    return float(depth(terrain, in_world(pose, np.vstack(samples))).max())


def steepest_near(terrain: sim.Terrain, pose: sim.Pose) -> Floats:
    """Degrees of the steepest triangle under or just beside the wheels, shape (...)."""
    x, y = np.meshgrid(*2 * [np.linspace(-0.5, 0.5, 5)])
    centres = pose.wheel_centers[..., None, None, :]
    upness = terrain.normal(centres[..., 0] + x, centres[..., 1] + y)[..., 2]
    return np.degrees(np.arccos(upness.min(axis=(-1, -2, -3))))


def errors(
    terrain: sim.Terrain, vehicle: sim.Vehicle, where: Floats, contact: str, gravity: str = "body"
) -> dict[str, Floats]:
    """For each placement, the worst of each fault in metres, and the slope."""
    batches = []
    for part in np.array_split(where, where.shape[1] // 200 + 1, axis=1):
        pose = sim.settle(terrain, vehicle, *part, contact, gravity)
        rims = rim_depths(terrain, vehicle, pose)
        hanging = np.where(pose.loads > 0, -rims, 0.0).max(axis=1)
        hull = underside_depth(terrain, vehicle, pose)
        batches.append([rims.max(axis=1), hanging, hull, steepest_near(terrain, pose)])
    return dict(zip(("sunk", "hanging", "hull", "slope"), np.hstack(batches).clip(0), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("maps", nargs="*", metavar="MAP", help="height maps to judge on as well")
    parser.add_argument("--placements", type=int, default=5000, metavar="N")
    parser.add_argument("--gravity", choices=("body", "vertical"), default="body")
    options = parser.parse_args()
    terrains = [sim.PerlinTerrain(7, name) for name in ("hills", "dunes", "mountains")]
    terrains += [saw_tooth(), *map(sim.load_terrain, options.maps)]

    print("Centimetres, `basic` / `sprung`. All but the last column are 99.9th percentiles.\n")
    print(
        "| Ground | Vehicle | Rim under | Loaded wheel above | Underside under | Belt under "
        "| Worst rim to 45° |"
    )
    print("|---" * 7 + "|")
    for terrain in terrains:
        where = placements(terrain, options.placements)
        for vehicle in map(sim.load_vehicle, ("trike", "car", "tank")):
            both = (
                _figures(terrain, vehicle, where, contact, options.gravity) for contact in ("basic", "sprung")
            )
            cells = [" / ".join(pair) if any(pair) else "" for pair in zip(*both, strict=True)]
            print("|", " | ".join([terrain.name, vehicle.name, *cells]), "|", flush=True)


def _figures(
    terrain: sim.Terrain, vehicle: sim.Vehicle, where: Floats, contact: str, gravity: str
) -> list[str]:
    found = errors(terrain, vehicle, where, contact, gravity)
    figures = [np.percentile(found[fault], 99.9) for fault in ("sunk", "hanging", "hull")]
    belts = vehicle.tracks and [
        belt_depth(
            terrain, vehicle, sim.settle(terrain, vehicle, *place, contact, gravity), travelled=place[0]
        )
        for place in where.T
    ]
    figures.append(np.percentile(belts, 99.9) if belts else None)
    figures.append(np.maximum(found["sunk"], found["hanging"]).max(where=found["slope"] <= 45, initial=0))
    return ["" if figure is None else f"{100 * figure:.1f}" for figure in figures]


if __name__ == "__main__":
    main()
