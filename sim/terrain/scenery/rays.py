"""Where rays first meet a trunk, a boulder or a building: the upright shapes that vehicles meet too."""

import numpy as np

from sim.arrays import Floats, Ints, Points, which
from sim.terrain.raycast import Rays, most_raised
from sim.terrain.scenery.land import Land
from sim.terrain.scenery.solids import Solids

_STEP = 8.0  # m, seen from above, of each stretch of a ray that asks what stands near it
_POINTS_AT_ONCE = 8192
_CANOPY = 50.0  # m over the ground; nothing that a landscape makes is higher, even beside a steep bank


def distances_to_solids(land: Land, rays: Rays) -> Floats:
    """0 from inside one, and infinity for a miss."""
    distances, done, raised = np.full(len(rays.far), np.inf), 0, most_raised(land.ground)
    flying = which((rays.near <= rays.far) & land.has_solids)
    x, y, z = rays.origins[:, flying]
    distances[flying[land.roofs(x, y) >= z]] = 0.0
    strides = _STEP / np.maximum(np.hypot(*rays.directions[:2]), 1e-12)
    while len(flying):
        steps = done + np.arange(np.clip(_POINTS_AT_ONCE // len(flying), 4, 64))
        for some in np.array_split(flying, len(flying) * len(steps) // _POINTS_AT_ONCE + 1):
            near = rays.near[some, None] + strides[some, None] * steps
            within = near <= rays.far[some, None]
            owners, near = some[within.nonzero()[0]], near[within]
            far = np.minimum(near + strides[owners], rays.far[owners])
            stretches, hits = _hits(land, rays.some(owners)._replace(near=near, far=far), raised)
            np.minimum.at(distances, owners[stretches], np.where(hits <= far[stretches], hits, np.inf))
        done += len(steps)
        flying = flying[(np.isinf(distances) & (rays.near + done * strides < rays.far))[flying]]
    return distances


def _hits(land: Land, rays: Rays, raised: float) -> tuple[Ints, Floats]:
    """With all that stands near these short stretches of rays: which stretch, and how far along its ray."""
    ends = rays.origins + rays.directions * np.array([rays.near, rays.far])[:, None]
    x, y, _ = ends.mean(axis=0)
    low = which(ends[:, 2].min(axis=0) - land.ground.survey(x, y, 1.0) < _CANOPY + raised)
    points, solids = land.solids_near(x[low], y[low], _STEP / 2)
    found = [(low[points], _cylinders(rays.some(low[points]), solids))]
    if land.has_features:
        low = np.arange(len(x)) if land.ground.edits.features else low  # a user's tower may be of any height
        points, walls = land.walls_near(x[low] + 1j * y[low], _STEP / 2)
        found.append((low[points], _faces(rays.some(low[points]), *walls)))
        # A ray may come down on a roof beside a wall, or in the middle of a large one.
        points, tops = np.append(low[points], low), np.append(walls.top, land.roofs(x[low], y[low]))
        points, tops = points[np.isfinite(tops)], tops[np.isfinite(tops)]
        found.append((points, _roofs(land, rays.some(points), tops)))
    return np.concatenate([each for each, _ in found]), np.concatenate([each for _, each in found])


def _cylinders(rays: Rays, solids: Solids) -> Floats:
    """A ray is inside one while it is within the circle, seen from above, and under the top."""
    way, tops = rays.directions[0] + 1j * rays.directions[1], solids.z + solids.height
    rate = np.maximum(abs(way), 1e-12)
    local = (solids.x - rays.origins[0] + 1j * (solids.y - rays.origins[1])) * np.exp(-1j * np.angle(way))
    half = np.sqrt(np.maximum(solids.radius**2 - local.imag**2, 0.0))
    enters, leaves = np.maximum((local.real - half) / rate, 0.0), (local.real + half) / rate
    z, climb = rays.origins[2], rays.directions[2]
    enters = np.where(z + climb * enters <= tops, enters, _down_to(rays, tops))
    return np.where((half > 0) & (enters <= leaves), enters, np.inf)


def _faces(rays: Rays, starts: Points, ends: Points, tops: Floats) -> Floats:
    """In each wall's own frame it runs from 0 to 1, and its outside is below that line."""
    origin = (rays.origins[0] + 1j * rays.origins[1] - starts) / (ends - starts)
    way = (rays.directions[0] + 1j * rays.directions[1]) / (ends - starts)
    along = -origin.imag / np.maximum(way.imag, 1e-30)
    within = abs(origin.real + way.real * along - 0.5) <= 0.5 + 1e-9
    under = rays.origins[2] + rays.directions[2] * along <= tops
    return np.where((way.imag > 0) & (along >= 0) & within & under, along, np.inf)


def _roofs(land: Land, rays: Rays, tops: Floats) -> Floats:
    along = _down_to(rays, tops)
    falling = which(along <= rays.far)
    x, y, _ = rays.origins[:, falling] + rays.directions[:, falling] * along[falling]
    along[falling[land.roofs(x, y) < tops[falling]]] = np.inf
    return along


def _down_to(rays: Rays, heights: Floats) -> Floats:
    """Metres along each ray until it has fallen to a height."""
    above, fall = rays.origins[2] - heights, -rays.directions[2]
    return np.where((above >= 0) & (fall > 0), above / np.maximum(fall, 1e-30), np.inf)
