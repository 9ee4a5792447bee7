"""Shader programs, and the block of uniforms that they share."""

import ctypes
import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
from sim.files import ASSETS
from sim.render.gpu.api import GL, integer, pointer
from sim.render.gpu.buffers import Buffer
from sim.render.gpu.objects import new_program
from sim.render.gpu.texture import TEXTURE_UNITS


@cache
def shader_source(name: str) -> str:
    """A file's text with its includes. Each is guarded, so including one twice does no harm."""
    text = (ASSETS / "shaders" / f"{name}.glsl").read_text(encoding="utf-8")
    text = re.sub(r'#include "(\w+)\.glsl"', lambda match: shader_source(match[1]), text)
    return f"#ifndef INCLUDED_{name}\n#define INCLUDED_{name}\n{text}\n#endif"


class Program:
    """Both stages from one file, told apart by VERTEX and FRAGMENT; `flags` are further defines.

    `constants` are numbers and vectors that Python and GLSL share. They are defined once, in Python.
    """

    def __init__(self, name: str, *flags: str, **constants: float | tuple[float, ...]) -> None:
        self._id = new_program()
        source = shader_source(name)
        for stage, kind in (("VERTEX", GL.GL_VERTEX_SHADER), ("FRAGMENT", GL.GL_FRAGMENT_SHADER)):
            header = [f"#define {flag}" for flag in (stage, *flags)]
            for constant, value in constants.items():
                header.append(
                    f"#define {constant} {f'vec{len(value)}' if isinstance(value, tuple) else ''}{value}"
                )
            header.append(f"#define PASSED {'out' if stage == 'VERTEX' else 'in'}")
            shader = GL.glCreateShader(kind)
            text = ctypes.create_string_buffer("\n".join(["#version 330 core", *header, source]).encode())
            GL.glShaderSource(shader, 1, ctypes.byref(ctypes.cast(text, ctypes.POINTER(ctypes.c_char))), None)
            GL.glCompileShader(shader)
            if not integer(GL.glGetShaderiv, shader, GL.GL_COMPILE_STATUS):
                raise RuntimeError(f"{name}.glsl, {stage}: {_log(GL.glGetShaderInfoLog, shader)}")
            GL.glAttachShader(self._id, shader)
            GL.glDeleteShader(shader)
        GL.glLinkProgram(self._id)
        if not integer(GL.glGetProgramiv, self._id, GL.GL_LINK_STATUS):
            raise RuntimeError(f"{name}.glsl: {_log(GL.glGetProgramInfoLog, self._id)}")
        self._locations: dict[str, int] = {}
        self._values: dict[str, object] = {}  # as last sent
        GL.glUseProgram(self._id)
        for sampler, unit in TEXTURE_UNITS.items():
            GL.glUniform1i(GL.glGetUniformLocation(self._id, sampler.encode()), unit)

    def use(self, **uniforms: Sequence[float] | Floats) -> None:
        """Make this the current program, and set vec4 uniforms. A float32 array sets an array of them."""
        GL.glUseProgram(self._id)
        for name, value in uniforms.items():
            sent = value.tobytes() if isinstance(value, np.ndarray) else tuple(value)
            if sent == self._values.get(name):
                continue
            self._values[name] = sent
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._id, name.encode())
            if isinstance(value, np.ndarray):
                GL.glUniform4fv(self._locations[name], len(value), pointer(value))
            else:
                GL.glUniform4f(self._locations[name], *value)


def _log(read: Callable[..., None], name: int) -> str:
    read(name, 4096, None, text := ctypes.create_string_buffer(4096))
    return text.value.decode(errors="replace")


class UniformBlock:
    """The values that all programs share, laid out by std140 from the block's own declaration."""

    _FLOATS_AND_ALIGNMENT = (("float", 1, 1), ("vec2", 2, 2), ("vec3", 3, 4), ("vec4", 4, 4), ("mat4", 16, 4))

    def __init__(self, name: str) -> None:
        layouts = {kind: (size, alignment) for kind, size, alignment in self._FLOATS_AND_ALIGNMENT}
        declaration = shader_source(name).split("{", 1)[1].split("}", 1)[0]
        places: dict[str, slice] = {}
        end = 0
        for kind, member in re.findall(r"^\s*(\w+) (\w+);", declaration, re.MULTILINE):
            size, alignment = layouts[kind]
            start = end + -end % alignment
            end = start + size
            places[member] = slice(start, end)
        self._values = np.zeros(end + -end % 4, np.float32)
        parts = {member: self._values[place] for member, place in places.items()}
        # GLSL stores a matrix by columns.
        self._members = {
            name: part.reshape(4, 4).T if len(part) == 16 else part for name, part in parts.items()
        }
        self._buffer = Buffer()
        self._buffer.fill(self._values)
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, self._buffer.id)

    def set(self, **members: ArrayLike) -> None:
        for member, value in members.items():
            self._members[member][...] = value

    def upload(self) -> None:
        self._buffer.fill(self._values)
