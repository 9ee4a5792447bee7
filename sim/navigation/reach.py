"""`reach`: how long it takes to drive to everywhere near."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, finite_arrays, finite_number
from sim.errors import InputError
from sim.files import PathLike, as_path, atomic_write
from sim.navigation.planning.ends import check_start
from sim.navigation.planning.planner import checked_costs, numbers
from sim.navigation.planning.speeds import BRAKING_USED
from sim.navigation.planning.travel_times import Cells, TravelTimes
from sim.progress import Progress, StagedProgress
from sim.terrain.formats.export import geotiff
from sim.terrain.formats.export.patch import Patch
from sim.terrain.georeference import Georeference
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import HEADINGS, TIP_MARGIN, passable

MOST_CELLS = 1500**2  # which take about a gigabyte
_NO_DATA = -1.0


@dataclass(frozen=True, eq=False, repr=False)
class Reach:
    """Made by `reach`. `array[j, i]` is the seconds to `x[i]`, `y[j]`, and infinite where there is no way."""

    array: Floats
    _cells: Cells
    _georeference: Georeference
    _credits: tuple[str, ...]

    def __repr__(self) -> str:
        rows, columns = self.array.shape
        return f"<Reach over {columns} by {rows} cells of {self.cell:g} m>"

    @property
    def cell(self) -> float:
        return self._cells.side

    @property
    def x(self) -> Floats:
        return self._cells.corner.real + self.cell * (np.arange(self.array.shape[1]) + 0.5)

    @property
    def y(self) -> Floats:
        return self._cells.corner.imag + self.cell * (np.arange(self.array.shape[0]) + 0.5)

    def seconds(self, x: ArrayLike, y: ArrayLike) -> Any:
        """From rest to rest, to the cell that holds each point; infinite beyond the cells too."""
        x, y = finite_arrays(x=x, y=y)
        cells = self._cells.numbers(x + 1j * y)
        return np.where(cells < 0, np.inf, self.array.take(cells))[()]

    def save(self, path: PathLike) -> None:
        """Write a GeoTIFF of minutes, with no data where there is no way."""
        if as_path(path).suffix.lower() not in (".tif", ".tiff"):
            raise InputError(f"cannot write driving times as {as_path(path).name}: end the name in .tif")
        minutes = np.where(np.isfinite(self.array), self.array / 60, _NO_DATA)
        patch = Patch(minutes, (self.cell, self.cell), self.x[0], self.y[0])
        with atomic_write(path) as file:
            geotiff.write(file, patch, self._georeference, "; ".join(self._credits), "minute", _NO_DATA)


def reach(
    terrain: Terrain,
    vehicle: Vehicle,
    start: ArrayLike,
    radius: float = 1000,
    cell: float = 4,
    tip_margin: float = TIP_MARGIN,
    *,
    progress: Progress | None = None,
) -> Reach:
    """The time of a flat-out drive from `start` (x, y) to each cell within `radius` metres east and north."""
    x, y, *_ = numbers("start", start, "(x, y)", 2, 3).tolist()
    radius, cell = finite_number("radius", radius, 1, 50_000), finite_number("cell", cell, 1, 1000)
    report = StagedProgress(progress)
    costs = checked_costs(terrain, vehicle, tip_margin, report)
    cells = Cells.over((x - radius, y - radius, x + radius, y + radius), cell, terrain.extent)
    if cells.size > MOST_CELLS:
        words = f"that takes {cells.size:,} cells, and the limit is {MOST_CELLS:,}"
        raise InputError(f"{words}: give a larger cell or a smaller radius")
    check_start(costs, x, y, HEADINGS[passable(terrain, vehicle, x, y, HEADINGS, tip_margin).argmax()])
    report.stage(0.0, 0.9, "Surveying")
    times = TravelTimes(costs, cells)
    report.stage(0.9, 1.0, "Searching")
    seconds, handling = times.seconds(complex(x, y)), vehicle.handling

    if np.isinf(seconds.take(own := cells.numbers(np.array(complex(x, y))))):  # as beside a wall
        seconds.put(own, cell / 2 / vehicle.top_speed)
    # Setting off and stopping lose time. A short drive never gets up to speed, and loses less.
    ramps = vehicle.top_speed * (1 / handling.acceleration + 1 / (BRAKING_USED * handling.braking))
    seconds = np.where(seconds < ramps / 2, np.sqrt(2 * ramps * seconds), seconds + ramps / 2)
    seconds.flags.writeable = False
    report.stage(1.0, 1.0, "Searching")
    return Reach(seconds, cells, terrain.georeference, terrain.credits)
