"""`settle`: from a place on the ground to a pose, by either contact method, for one vehicle or a million."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints, finite_arrays, which
from sim.errors import InputError
from sim.terrain.field import FURTHEST
from sim.terrain.ground import Terrain
from sim.vehicles.contact.basic import settle_basic
from sim.vehicles.contact.gravity import GRAVITIES
from sim.vehicles.contact.pose import ARRAYS, Pose, SparseLoads
from sim.vehicles.contact.sprung import settle_on_wheels, settle_sprung
from sim.vehicles.spec.definition import Vehicle

CONTACTS = ("sprung", "basic")
_POINTS_AT_ONCE = 1_000_000  # skids, rim samples and corners in a batch; few enough to stay in cache


def settle(
    terrain: Terrain,
    vehicle: Vehicle,
    x: ArrayLike,
    y: ArrayLike,
    yaw: ArrayLike,
    contact: str = "sprung",
    gravity: str = "body",
) -> Pose:
    """The vehicle at rest at x, y, facing `yaw` radians left of north. The three broadcast."""
    check_setup(terrain, vehicle, contact, gravity)
    x, y, yaw = finite_arrays(x=x, y=y, yaw=yaw)
    shape, x, y, yaw = x.shape, x.ravel(), y.ravel(), yaw.ravel()
    if x.size and max(x.max(), -x.min(), y.max(), -y.min()) > FURTHEST:
        raise InputError(f"x and y must be within ±{FURTHEST:g} m")

    wheels, skids = len(vehicle.wheels), len(vehicle.skids)
    sizes = [(3,), (3, 3), (wheels, 3), (wheels, 3), (wheels,), (wheels,), ()]
    arrays: dict[str, Floats] = {
        name: np.empty((x.size, *size)) for name, size in zip(ARRAYS, sizes, strict=True)
    }

    def store(batch: Ints | slice, part: Pose) -> None:
        for name, array in arrays.items():
            array[batch] = getattr(part, name)

    # The few hulls that need their skids take many passes, so those of all batches are done together.
    batch_size = int(_POINTS_AT_ONCE / (skids + 8 * wheels + (2 * vehicle.reach + 2) ** 2))
    restless = np.ones(x.size, bool)
    if contact == "sprung" and x.size > batch_size:
        for first in range(0, x.size, batch_size):
            run = slice(first, first + batch_size)
            part, restless[run] = settle_on_wheels(terrain, vehicle, x[run], y[run], yaw[run], gravity)
            store(run, part)

    method = partial(settle_sprung, gravity=gravity) if contact == "sprung" else settle_basic
    left, nothing = which(restless), SparseLoads.none(skids)
    places, values = [nothing.places], [nothing.values]
    for first in range(0, len(left), batch_size):
        batch = left[first : first + batch_size]
        store(batch, part := method(terrain, vehicle, x[batch], y[batch], yaw[batch]))
        poses, loaded = np.divmod(part._skid_loads.places, skids)
        places.append(batch[poses] * skids + loaded)
        values.append(part._skid_loads.values)
    return Pose(
        **{name: array.reshape(shape + array.shape[1:])[()] for name, array in arrays.items()},
        _skid_loads=SparseLoads(skids, np.concatenate(places), np.concatenate(values)),
        _vehicle=vehicle,
    )


def check_setup(terrain: object, vehicle: object, contact: object, gravity: object = "body") -> None:
    if not isinstance(terrain, Terrain):
        raise InputError(f"terrain must be a PerlinTerrain or a HeightMap, not {terrain!r:.60}")
    if not isinstance(vehicle, Vehicle):
        raise InputError(f"vehicle must come from load_vehicle, not be {vehicle!r:.60}")
    if not isinstance(contact, str) or contact not in CONTACTS:
        raise InputError(f"unknown contact method {contact!r:.60}: choose from {', '.join(CONTACTS)}")
    if not isinstance(gravity, str) or gravity not in GRAVITIES:
        raise InputError(f"unknown gravity {gravity!r:.60}: choose from {', '.join(GRAVITIES)}")
