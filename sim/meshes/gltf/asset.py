"""A glTF 2.0 scene in the making, and its binary form.

Everything is given in our axes, with z up, and stored in glTF's, with y up and north along -z.
"""

import json
import struct
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import Floats
from sim.errors import InputError
from sim.terrain.mesh import Mesh

MOST_BYTES = 2**31  # the format allows twice this, but few programs can open so much
_COMPONENTS = {"<i2": 5122, "<u2": 5123, "<u4": 5125, "<f4": 5126}
_VERTICES, _INDICES = 34962, 34963  # what a buffer view is for


class Asset:
    """Each `add_` method returns the number by which other things refer to the new one."""

    def __init__(self, extras: dict[str, Any], credit: str = "") -> None:
        self._json: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "Hilldrive"} | ({"copyright": credit} if credit else {}),
            "scene": 0,
            "scenes": [{"name": "drive", "nodes": [], "extras": extras}],
        }
        self._chunks: list[bytes] = []
        self._size = 0
        self._materials: dict[tuple[object, ...], int] = {}
        self._animation: dict[str, Any] = {"name": "drive", "channels": [], "samplers": []}

    def add_node(
        self, name: str, parent: int | None = None, mesh: int | None = None, **place: ArrayLike
    ) -> int:
        """`place` may hold a translation, a rotation as a quaternion, and a scale."""
        node: dict[str, Any] = {"name": name} | ({} if mesh is None else {"mesh": mesh})
        number = self._add(
            "nodes", node | {path: _y_up(path, value).tolist() for path, value in place.items()}
        )
        if parent is None:
            self._json["scenes"][0]["nodes"].append(number)
        else:
            self._json["nodes"][parent].setdefault("children", []).append(number)
        return number

    def add_material(self, name: str, colour: Sequence[float], gloss: float, opacity: float = 1.0) -> int:
        """`colour` is sRGB. `gloss` is from 0 to 1, or more for a lamp. Equal materials are shared."""
        key = name, *colour, gloss, opacity
        if key not in self._materials:
            linear = _linear(colour).tolist()
            surface = {"baseColorFactor": [*linear, opacity], "metallicFactor": 0.0}
            material = {
                "name": name,
                "pbrMetallicRoughness": surface | {"roughnessFactor": 1 - 0.9 * min(gloss, 1)},
            }
            glow, blend = {"emissiveFactor": linear}, {"alphaMode": "BLEND"}
            self._materials[key] = self._add(
                "materials", material | (glow if gloss > 1 else {}) | (blend if opacity < 1 else {})
            )
        return self._materials[key]

    def add_mesh(self, name: str, parts: Sequence[tuple[Mesh, int]], *, coloured: bool = False) -> int:
        """Each part has a material. If it is `coloured`, its vertices' colours tint that."""
        primitives = []
        for mesh, material in parts:
            attributes = {
                "POSITION": self._add_array(
                    _y_up("translation", mesh.vertices).astype("<f4"), _VERTICES, bounds=True
                ),
                "NORMAL": self._add_array(_y_up("translation", mesh.normals).astype("<f4"), _VERTICES),
            }
            if coloured:
                rgba = np.column_stack([_linear(mesh.colours), np.ones(len(mesh.colours))])
                attributes["COLOR_0"] = self._add_array(np.rint(rgba * 65535).astype("<u2"), _VERTICES)
            indices = mesh.triangles.ravel().astype("<u2" if len(mesh.vertices) < 65535 else "<u4")
            primitives.append(
                {
                    "attributes": attributes,
                    "indices": self._add_array(indices, _INDICES),
                    "material": material,
                }
            )
        return self._add("meshes", {"name": name, "primitives": primitives})

    def add_times(self, seconds: Floats) -> int:
        return self._add_array(seconds.astype("<f4"), bounds=True)

    def animate(self, node: int, path: str, times: int, values: Floats, *, smooth: bool = True) -> None:
        """`path` is "translation", "rotation" or "scale". Unless `smooth`, each value is held."""
        values = _y_up(path, values)
        if (
            path == "rotation"
        ):  # q and -q are one rotation, but only neighbours of like sign blend the short way
            values[1:] *= np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1).cumprod()[:, None]
        samplers = self._animation["samplers"]
        self._animation["channels"].append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        output = self._add_array(values.astype("<f4"))
        samplers.append({"input": times, "output": output, "interpolation": "LINEAR" if smooth else "STEP"})

    def write(self, file: BinaryIO) -> None:
        last = {"buffers": [{"byteLength": self._size}], "animations": [self._animation]}
        text = json.dumps(self._json | last, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        file.write(
            struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + self._size, len(text), b"JSON") + text
        )
        file.write(struct.pack("<I4s", self._size, b"BIN\0"))
        file.writelines(self._chunks)

    def _add_array(self, array: NDArray[Any], target: int | None = None, *, bounds: bool = False) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": array.nbytes}
        self._chunks.append(array.tobytes() + bytes(-array.nbytes % 4))
        self._size += len(self._chunks[-1])
        if self._size > MOST_BYTES:
            raise InputError(f"the drive would take more than {MOST_BYTES >> 30} GB: export a part of it")
        accessor: dict[str, Any] = {
            "bufferView": self._add("bufferViews", view | ({"target": target} if target else {})),
            "componentType": _COMPONENTS[array.dtype.str],
            "count": len(array),
            "type": "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}",
        }
        if array.ndim == 2 and array.dtype.kind != "f":
            accessor["normalized"] = True
        if bounds:
            rows = array.reshape(len(array), -1)
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self._add("accessors", accessor)

    def _add(self, kind: str, item: dict[str, Any]) -> int:
        self._json.setdefault(kind, []).append(item)
        return len(self._json[kind]) - 1


def _y_up(path: str, values: ArrayLike) -> Floats:
    """A copy in glTF's axes. A quaternion's first three parts turn as a vector does."""
    turned = np.array(values, np.float64)
    turned[..., 1:3] = turned[..., 2:0:-1] * (1, 1 if path == "scale" else -1)
    return turned


def _linear(srgb: ArrayLike) -> Floats:
    srgb = np.clip(np.asarray(srgb, np.float64), 0.0, 1.0)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).clip(0.0, 1.0)
