"""Panda3D draws a fleet that Hilldrive drives.

Usage: python -m examples.panda_fleet [OUT.png]     (after pip install panda3d)
With a file name it opens no window, and saves a picture after two seconds of driving.
"""

import sys

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d import core

import sim

CARS = 12


def node_of(mesh: sim.Mesh) -> core.NodePath:
    """Panda3D's axes are ours, so the arrays go in as they are."""
    layout = core.GeomVertexArrayFormat()
    for name, contents in (("vertex", "C_point"), ("normal", "C_normal"), ("color", "C_color")):
        layout.add_column(name, 3, core.Geom.NT_float32, getattr(core.Geom, contents))
    data = core.GeomVertexData("", core.GeomVertexFormat.register_format(layout), core.Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(
        np.hstack([mesh.vertices, mesh.normals, mesh.colours], dtype="f4")
    )
    triangles = core.GeomTriangles(core.Geom.UH_static)
    triangles.set_index_type(core.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(mesh.triangles.astype("u4", order="C"))
    geom, node = core.Geom(data), core.GeomNode("")
    geom.add_primitive(triangles)
    node.add_geom(geom, core.RenderState.make(core.ColorAttrib.make_vertex()))
    return core.NodePath(node)


class Show(ShowBase):
    def __init__(self, window_type: str) -> None:
        super().__init__(windowType=window_type)
        terrain, car = sim.PerlinTerrain(), sim.load_vehicle("car")
        x, y, _ = terrain.start()
        turn = np.arange(CARS) * 2 * np.pi / CARS
        self.fleet = sim.Fleet(
            terrain, car, x + 12 * np.cos(turn), y + 12 * np.sin(turn), turn, gravity="vertical", collide=True
        )

        node_of(terrain.mesh(x - 90, y - 90, x + 90, y + 90)).reparent_to(self.render)
        hull, wheels = node_of(car.mesh("hull")), [node_of(car.mesh(k)) for k in range(len(car.wheels))]
        self.hulls = [hull.copy_to(self.render) for _ in range(CARS)]
        self.wheels = [[wheel.copy_to(each) for wheel in wheels] for each in self.hulls]

        sun, sky = self.render.attach_new_node(core.DirectionalLight("sun")), core.AmbientLight("sky")
        sun.set_hpr(-40, -40, 0)
        sky.color = (0.4, 0.4, 0.45, 1)
        self.render.set_light(sun)
        self.render.set_light(self.render.attach_new_node(sky))
        self.set_background_color(0.6, 0.75, 0.9, 1)
        self.disable_mouse()
        self.camera.set_pos(x, y - 42, terrain.height(x, y) + 18)
        self.camera.look_at(x, y, terrain.height(x, y))

    def drive_until(self, seconds: float) -> None:
        while self.fleet.state.time < seconds:
            self.fleet.step(sim.Controls(throttle=0.3, steer=0.4))
        state = self.fleet.state
        for k, hull in enumerate(self.hulls):
            hull.set_mat(core.Mat4(*state.pose.matrix[k].T.ravel()))  # Panda3D's vectors are rows
            for number, wheel in enumerate(self.wheels[k]):
                wheel.set_pos(self.render, *state.pose.wheel_centers[k, number])
                wheel.set_hpr(*np.degrees([state.steer_angles[k, number], -state.wheel_spin[k, number], 0]))


def main(picture: str | None = None) -> None:
    core.load_prc_file_data("", "audio-library-name null")
    show = Show("offscreen" if picture else "onscreen")
    if picture:
        show.drive_until(2.0)
        show.graphicsEngine.render_frame()
        show.win.save_screenshot(core.Filename.from_os_specific(picture))
    else:
        show.task_mgr.add(lambda task: show.drive_until(task.time) or task.cont, "drive")
        show.run()


if __name__ == "__main__":
    main(*sys.argv[1:2])
