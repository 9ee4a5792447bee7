"""Perlin noise for arrays: from the `noise` package, or the same values from NumPy without it."""

import numpy as np

from sim.arrays import Floats

try:
    from noise import pnoise2
except ImportError:  # it has no wheels, so it is missing wherever there was no C compiler
    pnoise2 = None

PERIOD = 256

# Ken Perlin's reference permutation, and the x and y of the gradients that `noise` pairs with it.
_SHUFFLED = bytes.fromhex(
    "97a0895b5a0f830dc95f6035c2e907e18c24671e458e086325f0150a17be0694f778ea4b001ac53e5efcdbcb"
    "75230b2039b12158ed953857ae147d88aba844af4aa547868b301ba64d929ee7536fe57a3cd385e6dc695c29"
    "372ef528f4668f3641193fa101d85049d14c84bbd05912a9c8c4878274bc9f56a4646dc6adba034034d9e2fa"
    "7c7b05ca2693767eff5255d4cfce3be32f103a11b6bd1c2adfb7aad577f898022c9aa346dd99659ba72bac09"
    "811627fd13626c6e4f71e0e8b2b97068daf661e4fb22f2c1eed2900cbfb3a2f1513391ebf90eef6b31c0d61f"
    "b5c76a9db854ccb07379322d7f0496fe8aeccd5dde72431d1848f38d80c34e42d73d9cb4"
)
_PERMUTATION = np.frombuffer(_SHUFFLED * 2, np.uint8).astype(np.int64)
_GRADIENT_X = np.array([1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0, 1, -1, 0, 0], np.float64)[_PERMUTATION & 15]
_GRADIENT_Y = np.array([1, 1, -1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1], np.float64)[_PERMUTATION & 15]


def perlin(x: Floats, y: Floats) -> Floats:
    """One octave, within -1 to 1, with features about one unit across. x and y have one shape."""
    # `noise` works in float32, so wrap to its period while the coordinates still have all their digits.
    x, y = ((each - PERIOD * np.floor(each / PERIOD)).astype(np.float32) for each in (x, y))
    return numpy_perlin(x, y) if pnoise2 is None else package_perlin(x, y)


def package_perlin(x: Floats, y: Floats) -> Floats:
    # Its `base` argument indexes a table unchecked, so seeds shift the coordinates instead.
    values = map(pnoise2, x.ravel().tolist(), y.ravel().tolist())
    return np.fromiter(values, np.float64, x.size).reshape(x.shape)


def numpy_perlin(x: Floats, y: Floats) -> Floats:
    i, j = x.astype(np.int64), y.astype(np.int64)
    u, v = x - i, y - j

    def ramp(east: int, north: int) -> Floats:
        """The plane through one lattice corner, along that corner's gradient."""
        corner = _PERMUTATION[_PERMUTATION[(i + east) & 255] + ((j + north) & 255)]
        return _GRADIENT_X[corner] * (u - east) + _GRADIENT_Y[corner] * (v - north)

    fade_u, fade_v = (t * t * t * (t * (t * 6 - 15) + 10) for t in (u, v))
    south = ramp(0, 0) * (1 - fade_u) + ramp(1, 0) * fade_u
    north = ramp(0, 1) * (1 - fade_u) + ramp(1, 1) * fade_u
    return south * (1 - fade_v) + north * fade_v
