"""Cameras, as pure maths."""

from sim.render.camera.base import Camera
from sim.render.camera.chase import ChaseCamera
from sim.render.camera.driver import DriverCamera
from sim.render.camera.side import SideCamera
from sim.render.camera.top import TopCamera

CAMERAS: tuple[type[Camera], ...] = (ChaseCamera, SideCamera, TopCamera, DriverCamera)
