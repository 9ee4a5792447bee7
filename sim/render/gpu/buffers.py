"""Buffers, and the meshes that are drawn from them."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import Ints
from sim.render.gpu.api import GL, pointer
from sim.render.gpu.objects import new_object


class Buffer:
    def __init__(self) -> None:
        self.id = new_object("Buffers")

    def fill(self, data: NDArray[Any]) -> None:
        data = np.ascontiguousarray(data)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.id)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, pointer(data), GL.GL_DYNAMIC_DRAW)

    def patch(self, byte_offset: int, data: NDArray[Any]) -> None:
        data = np.ascontiguousarray(data)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.id)
        GL.glBufferSubData(GL.GL_ARRAY_BUFFER, byte_offset, data.nbytes, pointer(data))


class VertexArray:
    """Triangles from float32 rows. A layout lists the size of each attribute, in location order."""

    def __init__(self, layout: Sequence[int], instance_layout: Sequence[int] = (), divisor: int = 1) -> None:
        """With a `divisor` of 0, `instances` has a row for each vertex."""
        self._array = new_object("VertexArrays")
        self.vertices, self.instances, self.indices = Buffer(), Buffer(), Buffer()
        self._count = 0
        self._indexed = False
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self.indices.id)
        location = 0
        for buffer, sizes, step in ((self.vertices, layout, 0), (self.instances, instance_layout, divisor)):
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer.id)
            for index, size in enumerate(sizes):
                offset = ctypes.c_void_p(4 * sum(sizes[:index]))
                GL.glEnableVertexAttribArray(location)
                GL.glVertexAttribPointer(location, size, GL.GL_FLOAT, False, 4 * sum(sizes), offset)
                GL.glVertexAttribDivisor(location, step)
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
            GL.glDrawElementsInstanced(GL.GL_TRIANGLES, self._count, GL.GL_UNSIGNED_INT, None, copies)
        else:
            GL.glDrawArraysInstanced(GL.GL_TRIANGLES, 0, self._count, copies)

    def draw_span(self, triangles: range, indices: Buffer | None = None) -> None:
        """Draw some of the mesh's own triangles, or of those in another index buffer."""
        GL.glBindVertexArray(self._array)
        if indices:
            GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, indices.id)
        offset = ctypes.c_void_p(12 * triangles.start)
        GL.glDrawElements(GL.GL_TRIANGLES, 3 * len(triangles), GL.GL_UNSIGNED_INT, offset)
        if indices:
            GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self.indices.id)

    def draw_runs(self, firsts: Ints, counts: Ints) -> None:
        """Draw several runs of the index buffer in one call."""
        if len(firsts):
            offsets, lengths = (firsts * 4).astype(np.uintp), counts.astype(np.int32)
            GL.glBindVertexArray(self._array)
            GL.glMultiDrawElements(
                GL.GL_TRIANGLES,
                pointer(lengths),
                GL.GL_UNSIGNED_INT,
                (ctypes.c_void_p * len(offsets)).from_buffer(offsets.data),
                len(firsts),
            )
