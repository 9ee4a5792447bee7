"""The peer for `frames.py`: Panda3D's GeoMipTerrain with one texture and nothing else.

Usage: python benchmarks/panda_terrain.py HEIGHTS.png TEXTURE.png RELIEF FRAMES
Prints the same JSON line as `main.py --benchmark`.
"""

import json
import statistics
import sys
import time

from direct.showbase.ShowBase import ShowBase
from panda3d.core import Filename, GeoMipTerrain, SamplerState, loadPrcFileData

SPEED = 11 / 60  # m a frame: the tank's top speed, one tick a frame


def main(heights: str, texture: str, relief: str, frames: str) -> None:
    loadPrcFileData("", "win-size 1280 720\nsync-video false\naudio-library-name null\nnotify-level error")
    base = ShowBase()
    base.disableMouse()
    base.camLens.setNearFar(0.5, 3000)
    base.camLens.setMinFov(50)

    terrain = GeoMipTerrain("terrain")
    terrain.setHeightfield(Filename.fromOsSpecific(heights))
    terrain.setBlockSize(128)
    terrain.setNear(32)
    terrain.setFar(400)
    terrain.setFocalPoint(base.camera)
    colours = base.loader.loadTexture(Filename.fromOsSpecific(texture))
    colours.setMinfilter(SamplerState.FT_linear)
    root = terrain.getRoot()
    root.setSz(float(relief))
    root.setTexture(colours)
    root.reparentTo(base.render)

    def follow(frame: int) -> None:
        x, y = 1024.0, 600.0 + SPEED * frame
        ground = terrain.getElevation(x, y) * float(relief)
        base.camera.setPos(x, y - 11, ground + 4.5)
        base.camera.lookAt(x, y, ground + 2.5)

    def draw() -> None:
        base.graphicsEngine.renderFrame()

    follow(0)
    terrain.generate()
    draw()
    draw()  # a frame is shown at the start of the next
    print("first frame", flush=True)

    times = []
    for frame in range(int(frames)):
        started = time.perf_counter()
        follow(frame)
        terrain.update()
        draw()
        times.append((time.perf_counter() - started) * 1000)
    figures = {
        "frames": len(times),
        "frame_ms_median": statistics.median(times),
        "frame_ms_p99": statistics.quantiles(times, n=100)[98],
        "frames_per_second": 1000 / statistics.fmean(times),
        "renderer": base.win.getGsg().getDriverRenderer(),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
