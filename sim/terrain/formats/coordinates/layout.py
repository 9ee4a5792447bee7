"""Which way a raster's rows and columns run, so that north is +y and nothing is mirrored."""

import math
from typing import NamedTuple

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.georeference import Affine


class Layout(NamedTuple):
    shape: tuple[int, int]
    """Of the grid, whose rows run east."""
    place: Affine | None = None
    turned: bool = False
    """The file's rows run north or south."""
    west_first: bool = True
    south_first: bool = False

    @classmethod
    def of(cls, shape: tuple[int, int], centres: Affine | None, notes: list[str]) -> "Layout":
        """`centres` takes the file's column and row to map coordinates. Without it, north comes first."""
        if centres is None:
            return cls(shape)
        if not centres.is_invertible:
            raise InputError("its georeferencing is damaged: the samples have no spacing")
        a, b, c, d, e, f = centres
        rows, columns = shape
        if turned := abs(b) > abs(a):
            a, b, d, e, rows, columns = b, a, e, d, columns, rows
        if (turn := math.degrees(math.atan2(abs(d), abs(a)))) > 0.05:
            notes.append(
                f"Warning: the grid is turned {turn:.1f} degrees from north, and is driven as it lies."
            )
        first_column, column_step = (0, 1) if a > 0 else (columns - 1, -1)
        first_row, row_step = (0, 1) if e > 0 else (rows - 1, -1)
        place = Affine(a, b, c, d, e, f).regridded(first_column, first_row, column_step, row_step)
        return cls((rows, columns), place, turned, a > 0, e > 0)

    def in_file_order(self, samples: Floats, first_row: str | None) -> Floats:
        """A view of the grid's samples that runs as the file does. `first_row` is the user's word on it."""
        south_first = first_row == "south" if first_row else self.south_first
        view = samples[:: 1 if south_first else -1, :: 1 if self.west_first else -1]
        return view.T if self.turned else view
