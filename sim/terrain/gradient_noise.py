"""Perlin noise for arrays. The `noise` package is quicker for a few points, and NumPy for many.

The two give the same values to the bit, so the ground is the same whether or not the package is installed.
"""

from functools import cache

import numpy as np

from sim.arrays import Floats

try:
    from noise import pnoise2
except ImportError:  # it has no wheels, so it is missing wherever there was no C compiler
    pnoise2 = None

PERIOD = 256
_FEW_POINTS = 128
_SIDE = PERIOD + 2  # of the lattice: a wrapped coordinate may round up to the period, and has a next corner

# Ken Perlin's reference permutation, and the x and y of the gradients that `noise` pairs with it.
_SHUFFLED = bytes.fromhex(
    "97a0895b5a0f830dc95f6035c2e907e18c24671e458e086325f0150a17be0694f778ea4b001ac53e5efcdbcb"
    "75230b2039b12158ed953857ae147d88aba844af4aa547868b301ba64d929ee7536fe57a3cd385e6dc695c29"
    "372ef528f4668f3641193fa101d85049d14c84bbd05912a9c8c4878274bc9f56a4646dc6adba034034d9e2fa"
    "7c7b05ca2693767eff5255d4cfce3be32f103a11b6bd1c2adfb7aad577f898022c9aa346dd99659ba72bac09"
    "811627fd13626c6e4f71e0e8b2b97068daf661e4fb22f2c1eed2900cbfb3a2f1513391ebf90eef6b31c0d61f"
    "b5c76a9db854ccb07379322d7f0496fe8aeccd5dde72431d1848f38d80c34e42d73d9cb4"
)
_GRADIENTS = np.array(
    [
        [1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0, 1, -1, 0, 0],
        [1, 1, -1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1],
    ],
    np.float32,
)


def perlin(x: Floats, y: Floats) -> Floats:
    """One octave, within -1 to 1, with features about one unit across. x and y have one shape."""
    # `noise` works in float32, so wrap to its period while the coordinates still have all their digits.
    x, y = ((each - PERIOD * np.floor(each / PERIOD)).astype(np.float32) for each in (x, y))
    if x.size <= _FEW_POINTS and pnoise2 is not None and _package_agrees():
        return package_perlin(x, y)
    return numpy_perlin(x, y)


def package_perlin(x: Floats, y: Floats) -> Floats:
    # Its `base` argument indexes a table unchecked, so seeds shift the coordinates instead.
    values = map(pnoise2, x.ravel().tolist(), y.ravel().tolist())
    return np.fromiter(values, np.float64, x.size).reshape(x.shape)


def numpy_perlin(x: Floats, y: Floats) -> Floats:
    """For float32 coordinates. Every step rounds as the package's does, so keep their order."""
    i, j = np.floor(x), np.floor(y)
    u, v = x - i, y - j
    corner = (i * _SIDE + j).astype(np.intp)
    along_x, along_y = _lattice()

    def ramp(step: int, east: Floats, north: Floats) -> Floats:
        """The plane through one lattice corner, along that corner's gradient."""
        return (
            along_x[step:].take(corner, mode="clip") * east + along_y[step:].take(corner, mode="clip") * north
        )

    def mix(share: Floats, start: Floats, end: Floats) -> Floats:
        return start + share * (end - start)

    one, six, ten, fifteen = np.array([1, 6, 10, 15], np.float32)  # NumPy 1 would widen a lone point
    fade_u, fade_v = (t * t * t * (t * (t * six - fifteen) + ten) for t in (u, v))
    from_east, from_north = u - one, v - one
    south = mix(fade_u, ramp(0, u, v), ramp(_SIDE, from_east, v))
    north = mix(fade_u, ramp(1, u, from_north), ramp(_SIDE + 1, from_east, from_north))
    return mix(fade_v, south, north).astype(np.float64)


@cache
def _lattice() -> Floats:
    """The gradient at each corner (i, j), at [:, i * _SIDE + j]."""
    shuffled, steps = np.frombuffer(_SHUFFLED * 2, np.uint8).astype(np.intp), np.arange(_SIDE) % PERIOD
    return _GRADIENTS.take(shuffled[shuffled[shuffled[steps, None] + steps]].ravel() & 15, axis=1)


@cache
def _package_agrees() -> bool:
    """Some compilers fuse a multiplication with an addition, which changes the last bit."""
    x, y = np.linspace((0.3, 250.1), (255.2, 1.7), 64, dtype=np.float32).T
    return np.array_equal(package_perlin(x, y), numpy_perlin(x, y))
