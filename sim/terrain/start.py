"""A terrain's own start, chosen for no vehicle in particular. `vehicles.places` fits it to one.

On plain ground it is gentle and sunlit, with a clear run ahead and something to look at.

Among woods and water it has a long, open run ahead, and the finest view that goes with it. Cheap looks at
many places leave a few dozen. A panorama from each of those scores every heading, and the best are then
checked on the exact ground, tree by tree.
"""

from collections.abc import Callable

import numpy as np

from sim.arrays import Bools, Floats, Place, Point, sunflower
from sim.terrain.ground import Terrain
from sim.terrain.scenery.cover import Cover

Allowed = Callable[[Floats, Floats], Bools]
"""Whether a start may be at each x and y."""

# On plain ground.
_PLAIN_CANDIDATES = 400
_PLAIN_FINALISTS = 16
_GENTLE = 0.07  # rise a metre; flatter ground is no better to start on
_PLAIN_YAWS = np.arange(16) * np.pi / 8
_PLAIN_RUN = np.array([-8.0, 0.0, 6.0, 12.0, 20.0, 30.0, 45.0, 60.0, 80.0, 110.0])  # m ahead
_VIEW = np.array([160.0, 260.0, 420.0, 700.0, 1100.0, 1700.0, 2600.0])
_SUNWARD = np.array([15.0, 50.0, 130.0, 280.0, 480.0, 750.0])  # m west, where the sun stands
_PLAIN_SUN_RISE = 0.3  # a metre; a little under the sun's own

# Among woods and water.
OPEN_RUN = 305.0  # m; the car covers less than this in 15 s
_CANDIDATES, _FINALISTS, _CHECKED = 1200, 48, 96
_SEARCH_RADIUS = 2600.0  # m, on endless ground
_YAWS = (np.arange(32) - 15) * np.pi / 16
_RUN = np.array([0.0, 8, 20, 40, 65, 95, 130, 165, 200, 235, 270, OPEN_RUN])  # m ahead
_IN_PICTURE = np.array([0.5, 0.9, 1.0, 1.0, 0.8, 1.0, 1.0, 0.9, 0.5])  # weights of the yaws around a heading
_EYE, _TREES = 3.0, 11.0  # m above the ground
_SUN_RISE = 0.33  # a metre, in the west; a little under the evening sun's own
_ROOM = 4.0  # m each side of the run that must be free


def find_plain_start(terrain: Terrain, centre: Point, radius: float, valid: Allowed | None = None) -> Place:
    """x, y and yaw within `radius` of `centre`, where `valid` allows if it allows anywhere."""
    spiral = sunflower(_PLAIN_CANDIDATES)
    x, y = np.round(centre[0] + radius * spiral.real), np.round(centre[1] + radius * spiral.imag)

    around = np.array([-3.0, 0.0, 3.0])
    patch = terrain.survey(x[:, None, None] + around, y[:, None, None] + around[:, None], 1.0)
    here = patch[:, 1, 1, None]
    sunward = terrain.survey(x[:, None] - _SUNWARD, np.outer(y, np.ones_like(_SUNWARD)), 16.0)
    shaded = ((sunward - here) / _SUNWARD).max(axis=1) > _PLAIN_SUN_RISE
    ring = terrain.survey(
        x[:, None] + 300 * np.sin(_PLAIN_YAWS[::4]), y[:, None] + 300 * np.cos(_PLAIN_YAWS[::4]), 16.0
    )
    dullness = np.exp(-np.ptp(ring, axis=1) / 60)  # 1 in the middle of a plain
    cost = (
        np.maximum(np.ptp(patch, axis=(1, 2)) / 6, _GENTLE)
        + 0.03 * abs(spiral)
        + 0.1 * shaded
        + 0.08 * dullness
    )
    if valid:
        cost += 1e6 * ~valid(x, y)
    best = np.argsort(cost, kind="stable")[:_PLAIN_FINALISTS]
    x, y = x[best], y[best]

    scores = _plain_scores(terrain, x, y) - 4 * cost[best, None]
    place, heading = np.unravel_index(np.argmax(scores), scores.shape)
    return (
        float(x[place]),
        float(y[place]),
        float(_PLAIN_YAWS[heading] - 2 * np.pi * (_PLAIN_YAWS[heading] > np.pi)),
    )


def _plain_scores(terrain: Terrain, x: Floats, y: Floats) -> Floats:
    """A score for each place and yaw, shape (places, yaws)."""
    distances = np.concatenate([_PLAIN_RUN, _VIEW])
    ray_x = x[:, None, None] - np.sin(_PLAIN_YAWS)[:, None] * distances
    ray_y = y[:, None, None] + np.cos(_PLAIN_YAWS)[:, None] * distances
    heights = terrain.survey(ray_x, ray_y, 4.0)
    steepest = np.abs(np.diff(heights[..., : len(_PLAIN_RUN)]) / np.diff(_PLAIN_RUN)).max(axis=-1)

    # Ground is in view where it rises above everything nearer, seen from the chase camera.
    elevation = (heights[..., 2:] - heights[..., 1:2] - 3.0) / distances[2:]
    in_view = elevation >= np.maximum.accumulate(elevation, axis=-1)
    depth = in_view[..., -len(_VIEW) :].mean(axis=-1)
    shut_in = np.maximum(elevation.max(axis=-1) - 0.16, 0.0)  # the skyline leaves the picture
    drama = 1 - np.exp(-np.ptp(heights[..., -len(_VIEW) :], axis=-1) / 150)
    sidelight = np.cos(_PLAIN_YAWS) ** 2  # it shows the relief, and the vehicle's shadow

    score = 0.5 * depth + 0.4 * drama + 0.15 * sidelight - 2 * steepest - 3 * shut_in
    if terrain.extent:
        inside = (ray_x >= 0) & (ray_x <= terrain.extent[0]) & (ray_y >= 0) & (ray_y <= terrain.extent[1])
        score += 2 * inside.mean(axis=-1)
    return score


def find_scenic_start(terrain: Terrain, valid: Allowed | None = None) -> Place:
    """x, y and yaw, where `valid` allows if it allows anywhere."""
    size = max(terrain.extent or (2600.0,))
    sight = min(max(min(size, 2600.0), 0.35 * size, 2 * OPEN_RUN), 12_000.0)  # m to the furthest scenery
    x, y, cost = _finalists(terrain, sight, valid)
    scores = _scenic_scores(terrain, x, y, sight) - cost[:, None]
    strictness = 1.0 if terrain.extent else 5.0  # endless ground always has an open run somewhere
    best, chosen = -np.inf, (0.0, 0.0, 0.0)
    for index in np.argsort(-scores, axis=None, kind="stable")[:_CHECKED]:
        place, heading = divmod(index, len(_YAWS))
        if scores[place, heading] <= best:
            break
        start = float(x[place]), float(y[place]), float(_YAWS[heading])
        if (score := scores[place, heading] - strictness * _run_penalty(terrain, *start)) > best:
            best, chosen = score, start
    return _past_near_trees(terrain, *chosen)


def _past_near_trees(terrain: Terrain, x: float, y: float, yaw: float) -> Place:
    """Move up the run a little if that takes us past a tree, whose crown would hang into the picture."""
    _, near = terrain.land.solids_near(np.array([x]), np.array([y]), 30.0)
    local = ((near.x - x + 1j * (near.y - y)) * np.exp(-1j * yaw))[near.height > _EYE]  # right + i ahead
    until_unseen = local.imag + 8 - 0.75 * abs(local.real)  # m, for a chase camera 8 m behind
    onward = until_unseen[until_unseen < 12].max(initial=0.0)
    moved = float(round(x - np.sin(yaw) * onward)), float(round(y + np.cos(yaw) * onward)), yaw
    gentle = terrain.land.height_and_slope(np.array(moved[:1]), np.array(moved[1:2]))[1][0] < 0.2
    return moved if onward and gentle and not _run_penalty(terrain, *moved) else (x, y, yaw)


def _finalists(terrain: Terrain, sight: float, valid: Allowed | None) -> tuple[Floats, Floats, Floats]:
    """Gentle, dry, sunlit and open places with relief or water nearby: x, y, and what each falls short by."""
    spiral = sunflower(_CANDIDATES)
    outwards = abs(spiral)
    spiral = spiral / np.sqrt(np.maximum(outwards, 1e-9))  # evenly spread
    width, depth = terrain.extent or (0.0, 0.0)
    east, north = (0.42 * width, 0.42 * depth) if terrain.extent else (_SEARCH_RADIUS, _SEARCH_RADIUS)
    x, y = np.round(width / 2 + east * spiral.real), np.round(depth / 2 + north * spiral.imag)

    patch = terrain.survey(x[:, None] + [0, -4, 4, 0, 0], y[:, None] + [0, 0, 0, -4, 4], 1.0)
    here, slope = patch[:, 0], np.ptp(patch, axis=1) / 8
    cover = terrain.land.cover(x, y, here, slope)
    cost = (
        12 * np.maximum(slope - 0.1, 0)
        + 2 * cover.woods
        + 0.3 * (cover.margins[0] > -1)
        + 50 * (_ashore(terrain, here) < 1.0)
    )
    if valid:
        cost += 1e3 * ~valid(x, y)
    sunward = np.array([20.0, 60, 150, 350, 750, 1600])
    west = terrain.survey(x[:, None] - sunward, y[:, None] + 0 * sunward, 16.0)
    cost += 1.5 * (((west - here[:, None]) / sunward).max(axis=1) > _SUN_RISE)

    around = np.exp(1j * np.arange(10) * 2.4) * sight * np.linspace(0.05, 0.3, 10)
    ring = terrain.survey(x[:, None] + around.real, y[:, None] + around.imag, 16.0)
    relief = np.ptp(ring, axis=1)
    score = relief / max(relief.max(), 1.0) + 0.8 * (_ashore(terrain, ring[:, :5]) < 0).any(axis=1)
    best = np.argsort(cost - score + 0.1 * outwards, kind="stable")[:_FINALISTS]
    return x[best], y[best], cost[best]


def _scenic_scores(terrain: Terrain, x: Floats, y: Floats, sight: float) -> Floats:
    """A score for each place and yaw, shape (places, yaws)."""
    distances = np.concatenate([_RUN, np.geomspace(OPEN_RUN, sight, 12)[1:]])
    ray_x = x[:, None, None] - np.sin(_YAWS)[:, None] * distances
    ray_y = y[:, None, None] + np.cos(_YAWS)[:, None] * distances
    heights = terrain.survey(ray_x, ray_y, 12.0)
    rise = np.gradient(heights, distances, axis=-1)
    across = (np.roll(heights, 1, axis=1) - np.roll(heights, -1, axis=1)) / np.maximum(0.39 * distances, 1.0)
    slope = np.hypot(rise, across)
    cover = terrain.land.cover(ray_x, ray_y, heights, slope, 12.0)
    ashore, on_map = _ashore(terrain, heights), terrain.land.on_map(ray_x, ray_y)

    run = np.s_[..., : len(_RUN)]
    run_cost = (
        6 * np.maximum(slope[run] - 0.25, 0) + 2 * cover.woods[run] + 3 * (ashore[run] < 0.8) + ~on_map[run]
    )
    view = _view(heights - np.minimum(ashore, 0), distances, cover, ashore < 0, slope, on_map)
    pictured = sum(w * np.roll(view, k - len(_IN_PICTURE) // 2, axis=-1) for k, w in enumerate(_IN_PICTURE))
    water, hills, woods, shut_in = np.asarray(pictured) / _IN_PICTURE.sum()
    view_score = (
        2.2 * np.tanh(water / 0.015) + 3.0 * np.tanh(hills / 0.13) + 0.7 * np.tanh(woods / 0.04) - 9 * shut_in
    )
    if terrain.extent:  # people open a map to see its peaks and gorges
        relief = np.ptp(np.where(on_map, heights, heights[..., :1]), axis=-1)
        relief = relief + np.roll(relief, 1, axis=1) + np.roll(relief, -1, axis=1)
        view_score += 3.0 * relief / max(relief.max(), 1.0)
    light = 0.3 * np.cos(_YAWS) ** 2 - 0.25 * np.sin(_YAWS)  # from the side it shows relief; from ahead, none
    return np.asarray(view_score + light - (run_cost * np.linspace(1.0, 0.5, len(_RUN))).sum(axis=-1))


def _view(
    surface: Floats, distances: Floats, cover: Cover, wet: Bools, slope: Floats, on_map: Bools
) -> Floats:
    """Radians of each line of sight that show water, far hills and woods, and by which the sky is shut out.

    The shape is (4, places, yaws).
    """
    elevation = (surface + _TREES * cover.woods - surface[..., :1] - _EYE) / np.maximum(distances, 10.0)
    skyline = np.maximum.accumulate(elevation, axis=-1)
    shown = np.diff(skyline, axis=-1, prepend=skyline[..., :1]) * on_map
    far = np.clip(distances / (0.23 * distances[-1]), 0, 1) ** 2
    hills = far * ~wet * (0.2 + np.minimum(1.5 * slope, 1.0) + 2 * (cover.margins[3] > 0))
    shares = [(shown * each).sum(axis=-1) for each in (wet, hills, cover.woods * (distances > 30))]
    return np.array([*shares, np.maximum(skyline[..., -1] - 0.2, 0) + np.maximum(skyline[..., 7] - 0.1, 0)])


def _run_penalty(terrain: Terrain, x: float, y: float, yaw: float) -> float:
    """What the exact ground adds: a trunk, water or a steep place in the run. The nearer, the worse."""
    ahead = np.arange(-8.0, OPEN_RUN, 4.0)
    east, north = x - np.sin(yaw) * ahead, y + np.cos(yaw) * ahead
    heights, slope = terrain.land.height_and_slope(east, north)
    blocked = (slope > 0.55) | (_ashore(terrain, heights) < 0.3)
    blocked |= np.isfinite(terrain.land.roofs(east, north, _ROOM))
    blocked |= terrain.land.water_depth(east, north) > 0
    blocked[terrain.land.solids_near(east, north, _ROOM)[0]] = True
    return float(2.0 + 4.0 * (1 - ahead[blocked.argmax()] / OPEN_RUN) ** 2) if blocked.any() else 0.0


def _ashore(terrain: Terrain, heights: Floats) -> Floats:
    """Metres above the water."""
    return heights - (-1e9 if terrain.water_level is None else terrain.water_level)
