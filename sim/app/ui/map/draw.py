"""Drawing the map: the tiles, what lies on them, and its legend."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from sim.app.drive.logbook import Breadcrumbs
from sim.app.guidance.navigator import Navigator
from sim.app.input.bindings import Bindings
from sim.app.ui.guidance_bar import draw_guidance
from sim.app.ui.map import minimap
from sim.app.ui.map.answers import Bands, Key, ink_for, track_key
from sim.app.ui.map.course import draw_course, draw_figures
from sim.app.ui.map.names import draw_names
from sim.app.ui.map.panel import Map
from sim.app.ui.map.styles import CLOSED, PARTLY, Tint, contour_interval, topographic
from sim.app.ui.map.viewport import Viewport
from sim.app.ui.text_canvas import GOLD, MARGIN, MUTED, PANEL, ROW, WHITE, TextCanvas
from sim.app.ui.units import length_text, round_down
from sim.arrays import Floats, which
from sim.errors import InputError
from sim.navigation.track_check import COLOURS, TrackCheck
from sim.render.gpu.canvas import Ink
from sim.render.scene import Scene
from sim.render.tiles.atlas import TileAtlas
from sim.render.tiles.store import TileStore
from sim.terrain.ground import Terrain
from sim.terrain.watch import GroundWatch
from sim.vehicles.spec.definition import Vehicle

_COARSER = 7  # levels in which to look for a stand-in
_SCALE_BAR = 170  # units long at most
_SEGMENT = 5  # pixels along a line, within which points are left out


class MapRenderer:
    def __init__(self, canvas: TextCanvas, tiles: TileStore) -> None:
        self._canvas, self._tiles, self._atlas = canvas, tiles, TileAtlas("map")
        self._watch = GroundWatch()  # for the readout, which is slow to work out
        self._bands: Bands | None = None

    def draw(
        self,
        panel: Map,
        scene: Scene,
        path: Breadcrumbs,
        navigator: Navigator,
        bindings: Bindings,
        gamepad: bool,
    ) -> None:
        canvas, viewport, terrain, vehicle = self._canvas, panel.viewport, scene.terrain, scene.frame.vehicle
        times, check = panel.questions.times, panel.questions.check
        if times.value is not (self._bands and self._bands.reach):
            self._bands = Bands(times.value) if times.value else None
        self._draw_tiles(terrain, viewport, vehicle if panel.tinted else None)
        if terrain.labels:
            draw_names(canvas, terrain.labels, viewport)
        if panel.editor.plan:
            draw_course(canvas, panel, terrain)
            scene = replace(scene, ribbons=(), gates=(), rivals=None)
        elif check.value:
            scene = replace(scene, ribbons=[each for each in scene.ribbons if each.style == "route"])
            self._draw_check(check.value, viewport)
        self._draw_marks(scene, path, navigator, viewport)
        if panel.pointer is None:
            self._draw_crosshair(*viewport.middle)

        (width, height), margin = canvas.size, MARGIN * canvas.unit
        canvas.table(_keys(panel, bindings, gamepad), margin, margin)
        if panel.editor.plan:
            draw_figures(canvas, panel.editor, width - margin, margin)
        else:
            draw_guidance(canvas, navigator, bindings, width - margin, margin)
        if self._watch.catch_up(terrain, panel.aim):
            self._readout = _readout(terrain, *panel.aim)
        self._draw_scale(viewport, contour_interval(terrain, 2.0**viewport.level), margin, height - margin)
        self._draw_readout(self._readout, width - margin, height - margin)
        key = track_key(check.value, vehicle.name) if check.value and not panel.editor.plan else []
        key += self._bands.key(vehicle.name) if self._bands else []
        if panel.tinted:
            key += [(f"The {vehicle.name} cannot go here", CLOSED), ("Only at some headings", PARTLY)]
        if times.busy or check.busy or (panel.tinted and self._tiles.busy):
            key.append(("Working out more detail…" if key else "Working it out…", None))
        if key:
            self._draw_key(key, margin, height - margin - 62 * canvas.unit)

    def _draw_tiles(self, terrain: Terrain, viewport: Viewport, tinted_for: Vehicle | None) -> None:
        """Each layer begins with a quick picture of the whole view, unless the frame waits for its tiles."""
        store, wanted = self._tiles, viewport.tiles()
        quick = wanted if store.in_background else []
        store.request(terrain, topographic, [*(tile.above(3) for tile in quick), *wanted])
        quads = list(store.quads([topographic], wanted, _COARSER))
        if tinted_for:
            fine, rough = Tint(tinted_for), Tint(tinted_for, rough=True)
            store.request(terrain, rough, quick)
            store.request(terrain, fine, wanted)
            quads += store.quads([fine, rough], wanted, _COARSER)
        elif self._bands:
            store.request(terrain, self._bands, wanted)
            quads += store.quads([self._bands], wanted, _COARSER)
        corners, texels = self._atlas.place(quads, viewport.extent)
        hatching = max(viewport.size[1] // 90, 6)
        self._atlas.draw(viewport.to_pixels(corners), texels, screen=(*viewport.size, hatching, 0))

    def _draw_marks(self, scene: Scene, path: Breadcrumbs, navigator: Navigator, viewport: Viewport) -> None:
        canvas, unit, pose = self._canvas, self._canvas.unit, scene.frame.pose
        trail = minimap.driven_path(path, pose)[:, :2]
        self._draw_line(viewport.to_pixels(trail), 2 * unit, WHITE)
        for ribbon in scene.ribbons:
            if ribbon.style in minimap.LINES:
                points = viewport.to_pixels(ribbon.points)
                stride = max(int(_SEGMENT * viewport.scale / 0.5), 1) if ribbon.style == "route" else 1
                self._draw_line(
                    np.vstack([points[::stride], points[-1]]), 3 * unit, minimap.LINES[ribbon.style]
                )
        minimap.draw_spots(canvas, scene, lambda *place: tuple(viewport.to_pixels(np.array(place)).tolist()))
        if goal := navigator.leg.end[:2] if navigator.leg else navigator.journey and navigator.journey.goal:
            x, y = viewport.to_pixels(goal).tolist()
            for radius, ink in ((8, PANEL), (6.5, WHITE), (4.5, minimap.LINES["route"])):
                canvas.dot((x, y), radius * unit, ink)
        # A vehicle out of view is shown at the nearest edge.
        at = viewport.to_pixels(pose.position[:2]).clip(10 * unit, np.subtract(canvas.size, 10 * unit))
        minimap.draw_arrow(canvas, (at[0], at[1]), float(pose.yaw))

    def _draw_check(self, check: TrackCheck, viewport: Viewport) -> None:
        """Each stretch that fails is a dot at the least, however far the map is zoomed out."""
        canvas, points = self._canvas, viewport.to_pixels(np.column_stack([check.x, check.y]))
        stride = max(int(_SEGMENT * viewport.scale * len(points) / max(check.length, 1.0)), 1)
        self._draw_line(np.vstack([points[::stride], points[-1]]), 3.5 * canvas.unit, ink_for(""))
        failing = which(~check.ok & ((points > 0) & (points < canvas.size)).all(axis=1))
        failing = failing[np.unique(points[failing] // 2 @ (1, 1j), return_index=True)[1]]
        for reason in reversed(COLOURS):
            if len(at := points[failing[check.reason[failing] == reason]]):
                canvas.lines(at, at + 0.1, 7 * canvas.unit, ink_for(reason))

    def _draw_line(self, points: Floats, width: float, ink: Ink) -> None:
        """With a dark edge, which shows on any ground."""
        starts, ends, canvas = points[:-1], points[1:], self._canvas
        seen = ((np.maximum(starts, ends) > 0) & (np.minimum(starts, ends) < canvas.size)).all(axis=1)
        canvas.lines(starts[seen], ends[seen], width + 2 * canvas.unit, PANEL)
        canvas.lines(starts[seen], ends[seen], width, ink)

    def _draw_crosshair(self, x: float, y: float) -> None:
        arms, unit = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]), self._canvas.unit
        for width, ink in ((4, PANEL), (1.8, WHITE)):
            self._canvas.lines(arms * 12 * unit + (x, y), arms * 20 * unit + (x, y), width * unit, ink)

    def _draw_scale(self, viewport: Viewport, contours: float, left: float, bottom: float) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        metres = round_down(_SCALE_BAR * unit * viewport.scale)
        start, y = left + 13 * unit, bottom - 37 * unit
        end = start + metres / viewport.scale
        canvas.panel(left, bottom - 56 * unit, (_SCALE_BAR + 80) * unit, 56 * unit)
        corners = [(start, y - 5 * unit), (start, y + 3 * unit), (end, y + 3 * unit), (end, y - 5 * unit)]
        canvas.path(np.array(corners), 1.8 * unit, WHITE)
        canvas.text(length_text(metres), end + 9 * unit, y, 13)
        canvas.text(f"North is up · contours every {contours:g} m", start, y + 22 * unit, 12, MUTED)

    def _draw_readout(self, lines: list[str], right: float, bottom: float) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        width = max(*(canvas.width_of(line, 13) + 26 * unit for line in lines), 190 * unit)
        height = (len(lines) * ROW + 14) * unit
        canvas.panel(right - width, bottom - height, width, height)
        for number, line in enumerate(lines):
            y = bottom - height + (7 + (number + 0.5) * ROW) * unit
            canvas.text(line, right - 13 * unit, y, 13, WHITE if number else GOLD, 1.0)

    def _draw_key(self, rows: Key, left: float, bottom: float) -> None:
        canvas, unit = self._canvas, self._canvas.unit
        width = max(*(canvas.width_of(words, 13) + 50 * unit for words, _ in rows), (_SCALE_BAR + 80) * unit)
        top = bottom - (len(rows) * ROW + 14) * unit
        canvas.panel(left, top, width, bottom - top)
        for number, (words, ink) in enumerate(rows):
            y = top + (7 + (number + 0.5) * ROW) * unit
            if ink:
                canvas.box(
                    (left + 21 * unit, y), (8 * unit, 6 * unit), 2 * unit, (*ink[:3], min(1.5 * ink[3], 1.0))
                )
            canvas.text(words, left + (37 if ink else 13) * unit, y, 13, WHITE if ink else GOLD)


def _keys(panel: Map, bindings: Bindings, gamepad: bool) -> list[tuple[str, str]]:
    rows = [
        (["Drag", "Arrows"], "Stick", "pan"),
        (["Wheel", f"{bindings.key_label('-')} {bindings.key_label('=')}"], "Pad LB, RB", "zoom"),
        *(
            ([each.mouse, bindings.key_label(each.key)], bindings.key_label(each.button), each.label)
            for each in panel.commands.values()
        ),
        *(
            [([bindings.label(name)], "", name) for name in ("undo", "save")]
            if panel.editor.plan
            else [([bindings.label("autopilot")], "Pad Right", "autopilot")]
        ),
        ([bindings.label("map")], "Pad B", "close"),
    ]
    return [(" · ".join(filter(None, [*keys, button * gamepad])), label) for keys, button, label in rows]


def _readout(terrain: Terrain, x: float, y: float) -> list[str]:
    lines = ["Off the map", f"x {x:z.0f} m, y {y:z.0f} m"]
    if terrain.land.on_map(np.array(x), np.array(y), -1e-6):
        height, depth = float(terrain.height(x, y)), float(terrain.water_depth(x, y))
        lines[0] = f"Height {height:z.1f} m"
        if depth:
            lines[0] += f", under {depth:.1f} m of water"
        with suppress(InputError):  # the ground is nowhere on Earth
            lon, lat = map(float, terrain.to_lonlat(x, y))
            lines.append(f"{abs(lon):.5f}° {'EW'[lon < 0]}, {abs(lat):.5f}° {'NS'[lat < 0]}")
    return lines
