"""Thin wrappers around OpenGL 3.3 objects."""

import ctypes
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from OpenGL import GL

# The raw functions skip the wrappers' slow look at each array.
from OpenGL.raw.GL.VERSION import GL_1_4, GL_1_5, GL_2_0, GL_3_1

from sim.arrays import Floats, Ints
from sim.paths import ASSETS

# Each sampler in the shaders has a texture unit to itself, so nothing is rebound between passes.
_SAMPLERS = (
    "grain",
    "shadowMap",
    "joints",
    "rivalJoints",
    "labels",
    "atlas",
    "sceneryShadowMap",
    "mirror",
    "overview",
    "skyline",
    "canopyShadeMap",
)
TEXTURE_UNITS = {sampler: unit for unit, sampler in enumerate(_SAMPLERS)}


_made: list[Callable[[], None]] = []  # what deletes each object


def new_object(kind: str) -> int:
    """A name from glGenBuffers or its like, where `kind` is "Buffers". `release_all` deletes it."""
    name = int(getattr(GL, f"glGen{kind}")(1))
    _made.append(partial(getattr(GL, f"glDelete{kind}"), 1, [name]))
    return name


def release_all() -> None:
    """Delete every object made so far, before a new renderer takes over the context."""
    while _made:
        _made.pop()()


def _delete_program(name: int) -> None:
    if GL.glIsProgram(name):  # or else it went with an earlier context
        GL.glDeleteProgram(name)


def shader_source(name: str) -> str:
    """A file's text with its includes. Each is guarded, so including one twice does no harm."""
    text = (ASSETS / "shaders" / f"{name}.glsl").read_text(encoding="utf-8")
    text = re.sub(r'#include "(\w+)\.glsl"', lambda match: shader_source(match[1]), text)
    return f"#ifndef INCLUDED_{name}\n#define INCLUDED_{name}\n{text}\n#endif"


class Program:
    """Both stages from one file, told apart by VERTEX and FRAGMENT; `flags` are further defines.

    `constants` are numbers that Python and GLSL share. They are defined once, in Python.
    """

    def __init__(self, name: str, *flags: str, **constants: float) -> None:
        self._id = GL.glCreateProgram()
        _made.append(partial(_delete_program, self._id))
        source = shader_source(name)
        for stage, kind in (("VERTEX", GL.GL_VERTEX_SHADER), ("FRAGMENT", GL.GL_FRAGMENT_SHADER)):
            header = [f"#define {flag}" for flag in (stage, *flags)]
            header += [f"#define {constant} {value}" for constant, value in constants.items()]
            header.append(f"#define PASSED {'out' if stage == 'VERTEX' else 'in'}")
            shader = GL.glCreateShader(kind)
            GL.glShaderSource(shader, "\n".join(["#version 330 core", *header, source]))
            GL.glCompileShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise RuntimeError(f"{name}.glsl, {stage}: {GL.glGetShaderInfoLog(shader)}")
            GL.glAttachShader(self._id, shader)
            GL.glDeleteShader(shader)
        GL.glLinkProgram(self._id)
        if not GL.glGetProgramiv(self._id, GL.GL_LINK_STATUS):
            raise RuntimeError(f"{name}.glsl: {GL.glGetProgramInfoLog(self._id)}")
        self._locations: dict[str, int] = {}
        GL.glUseProgram(self._id)
        for sampler, unit in TEXTURE_UNITS.items():
            GL.glUniform1i(GL.glGetUniformLocation(self._id, sampler), unit)

    def use(self, **uniforms: Sequence[float] | Floats) -> None:
        """Make this the current program, and set vec4 uniforms. A float32 array sets an array of them."""
        GL.glUseProgram(self._id)
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._id, name)
            if isinstance(value, np.ndarray):
                GL_2_0.glUniform4fv(self._locations[name], len(value), _pointer(value))
            else:
                GL.glUniform4f(self._locations[name], *value)


class UniformBlock:
    """The values that all programs share, laid out by std140 from the block's own declaration."""

    _FLOATS_AND_ALIGNMENT = (("float", 1, 1), ("vec2", 2, 2), ("vec3", 3, 4), ("vec4", 4, 4), ("mat4", 16, 4))

    def __init__(self, name: str) -> None:
        layouts = {kind: (size, alignment) for kind, size, alignment in self._FLOATS_AND_ALIGNMENT}
        declaration = shader_source(name).split("{", 1)[1].split("}", 1)[0]
        self._places: dict[str, slice] = {}
        end = 0
        for kind, member in re.findall(r"^\s*(\w+) (\w+);", declaration, re.MULTILINE):
            size, alignment = layouts[kind]
            start = end + -end % alignment
            end = start + size
            self._places[member] = slice(start, end)
        self._values = np.zeros(end + -end % 4, np.float32)
        self._buffer = Buffer()
        self._buffer.fill(self._values)
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, self._buffer.id)

    def set(self, **members: ArrayLike) -> None:
        for member, value in members.items():
            is_matrix = isinstance(value, np.ndarray) and value.ndim == 2  # GLSL stores those by columns
            self._values[self._places[member]] = np.ravel(value, "F") if is_matrix else value

    def upload(self) -> None:
        self._buffer.fill(self._values)


class Buffer:
    def __init__(self) -> None:
        self.id = new_object("Buffers")

    def fill(self, data: NDArray[Any]) -> None:
        data = np.ascontiguousarray(data)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.id)
        GL_1_5.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, _pointer(data), GL.GL_DYNAMIC_DRAW)

    def patch(self, byte_offset: int, data: NDArray[Any]) -> None:
        data = np.ascontiguousarray(data)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.id)
        GL_1_5.glBufferSubData(GL.GL_ARRAY_BUFFER, byte_offset, data.nbytes, _pointer(data))


class Mesh:
    """Triangles from float32 rows. A layout lists the size of each attribute, in location order."""

    def __init__(self, layout: Sequence[int], instance_layout: Sequence[int] = ()) -> None:
        self._array = new_object("VertexArrays")
        self.vertices, self.instances, self.indices = Buffer(), Buffer(), Buffer()
        self._count = 0
        self._indexed = False
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self.indices.id)
        location = 0
        for divisor, (buffer, sizes) in enumerate(
            ((self.vertices, layout), (self.instances, instance_layout))
        ):
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer.id)
            for index, size in enumerate(sizes):
                offset = ctypes.c_void_p(4 * sum(sizes[:index]))
                GL.glEnableVertexAttribArray(location)
                GL.glVertexAttribPointer(location, size, GL.GL_FLOAT, False, 4 * sum(sizes), offset)
                GL.glVertexAttribDivisor(location, divisor)
                location += 1

    def fill(self, vertices: ArrayLike, triangles: ArrayLike | None = None) -> None:
        rows = np.asarray(vertices, np.float32)
        self.vertices.fill(rows)
        self._count, self._indexed = len(rows), triangles is not None
        if triangles is not None:
            indices = np.asarray(triangles, np.uint32)
            self.indices.fill(indices)
            self._count = indices.size

    def draw(self, instances: ArrayLike | None = None) -> None:
        copies = 1
        if instances is not None:
            rows = np.asarray(instances, np.float32)
            self.instances.fill(rows)
            copies = len(rows)
        self.draw_copies(copies)

    def draw_copies(self, copies: int) -> None:
        """Draw the instances that were last put in their buffer."""
        if not copies or not self._count:
            return
        GL.glBindVertexArray(self._array)
        if self._indexed:
            GL_3_1.glDrawElementsInstanced(GL.GL_TRIANGLES, self._count, GL.GL_UNSIGNED_INT, None, copies)
        else:
            GL.glDrawArraysInstanced(GL.GL_TRIANGLES, 0, self._count, copies)

    def draw_runs(self, firsts: Ints, counts: Ints) -> None:
        """Draw several runs of the index buffer in one call."""
        if len(firsts):
            offsets, lengths = (firsts * 4).astype(np.uintp), counts.astype(np.int32)
            GL.glBindVertexArray(self._array)
            GL_1_4.glMultiDrawElements(
                GL.GL_TRIANGLES,
                _pointer(lengths),
                GL.GL_UNSIGNED_INT,
                (ctypes.c_void_p * len(offsets)).from_buffer(offsets.data),
                len(firsts),
            )


class Texture:
    """A 2D texture on the unit of its sampler. `kind` is "colour", "float" or "depth"."""

    def __init__(self, sampler: str, kind: str, size: tuple[int, int], smooth: bool = True) -> None:
        self.id, self._unit = new_object("Textures"), TEXTURE_UNITS[sampler]
        self._storage, self._channels, self._type = {
            "colour": (GL.GL_RGBA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE),
            "float": (GL.GL_RGBA32F, GL.GL_RGBA, GL.GL_FLOAT),
            "depth": (GL.GL_DEPTH_COMPONENT32F, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT),
        }[kind]
        self.resize(size)
        filtering = GL.GL_LINEAR if smooth else GL.GL_NEAREST
        self.configure(MIN_FILTER=filtering, MAG_FILTER=filtering)
        self.configure(WRAP_S=GL.GL_CLAMP_TO_EDGE, WRAP_T=GL.GL_CLAMP_TO_EDGE)

    def resize(self, size: tuple[int, int]) -> None:
        self._bind()
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, self._storage, *size, 0, self._channels, self._type, None)

    def configure(self, **parameters: int) -> None:
        self._bind()
        for name, value in parameters.items():
            GL.glTexParameteri(GL.GL_TEXTURE_2D, getattr(GL, f"GL_TEXTURE_{name}"), value)

    def repeat_with_mipmaps(self, blend_levels: bool) -> None:
        """Blending two levels hides their seam, at twice the cost on a software rasteriser."""
        shrinking = GL.GL_LINEAR_MIPMAP_LINEAR if blend_levels else GL.GL_LINEAR_MIPMAP_NEAREST
        self.configure(WRAP_S=GL.GL_REPEAT, WRAP_T=GL.GL_REPEAT, MIN_FILTER=shrinking)
        GL.glGenerateMipmap(GL.GL_TEXTURE_2D)

    def write(self, texels: NDArray[Any], x: int = 0, y: int = 0) -> None:
        texels = np.ascontiguousarray(texels)
        rows, columns = texels.shape[:2]
        self._bind()
        GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, x, y, columns, rows, self._channels, self._type, texels)

    def _bind(self) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + self._unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.id)


@contextmanager
def enabled(capability: int, when: bool = True) -> Iterator[None]:
    if when:
        GL.glEnable(capability)
    yield
    GL.glDisable(capability)


@contextmanager
def depth_kept(when: bool = True) -> Iterator[None]:
    GL.glDepthMask(not when)
    yield
    GL.glDepthMask(True)


@contextmanager
def translucent() -> Iterator[None]:
    """Blend what is drawn, and leave the depth as it is."""
    with depth_kept(), enabled(GL.GL_BLEND):
        yield


@contextmanager
def premultiplied(when: bool = True) -> Iterator[None]:
    """Blend colours that are already multiplied by their opacity."""
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
    with enabled(GL.GL_BLEND, when):
        yield
    blend_by_opacity()


def blend_by_opacity() -> None:
    GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)


def _pointer(data: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(data.ctypes.data)


def renderer_name() -> str:
    return str(GL.glGetString(GL.GL_RENDERER).decode(errors="replace"))


def largest_picture() -> int:
    """Pixels a side."""
    return int(GL.glGetIntegerv(GL.GL_MAX_RENDERBUFFER_SIZE))


def flush() -> None:
    """Let the driver start on what is drawn so far, while Python prepares the rest."""
    GL.glFlush()


def finish() -> None:
    GL.glFinish()
