"""Make the picture of three vehicles' routes between the same two points, on `lakeland`.

Usage: python -m scripts.route_picture [OUT.jpg]
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import sim

OUTPUT = Path(__file__).resolve().parent.parent / "docs" / "pictures" / "routes.jpg"
WEST, SOUTH, WIDTH, DEPTH = -1235, -2600, 520, 300  # m
START, GOAL = (-1145.0, -2450.0, -np.pi / 2), (-805.0, -2450.0)
SCALE = 5  # pixels a metre as drawn; the picture is then halved, which smooths its lines
COLOURS = {"tank": "#20261a", "car": "#e0301e", "trike": "#ffd21f"}


def relief(terrain):
    x, y = np.meshgrid(WEST + np.arange(0, WIDTH, 0.5), SOUTH + np.arange(DEPTH, 0, -0.5))
    height, normal = terrain.height(x, y), terrain.normal(x, y)
    slope = np.hypot(normal[..., 0], normal[..., 1]) / normal[..., 2]
    colour = terrain.land.cover(x, y, height, slope).colour(canopy=0.3)
    colour *= (0.5 + 0.75 * (normal @ (-0.6, 0.35, 0.72)))[..., None]
    colour[abs(height % 4 - 2) < 0.22 * slope] *= 0.82  # a contour each 4 m
    wet = np.clip((terrain.water_level - height) / 1.5 + 0.4, 0, 1) * (height < terrain.water_level)
    colour += wet[..., None] * (np.array([0.24, 0.47, 0.62]) - colour)
    picture = Image.fromarray((255 * colour.clip(0, 1)).astype(np.uint8))
    return picture.resize((WIDTH * SCALE, DEPTH * SCALE), Image.Resampling.BICUBIC)


def pixels(x, y):
    return list(zip((np.ravel(x) - WEST) * SCALE, (SOUTH + DEPTH - np.ravel(y)) * SCALE, strict=True))


def main(output=OUTPUT):
    terrain = sim.PerlinTerrain(7, "lakeland")
    picture = relief(terrain)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(44)
    for x, y, radius in terrain.obstacles(WEST, SOUTH, WEST + WIDTH, SOUTH + DEPTH):
        pen.circle(*pixels(x, y), SCALE * max(radius, 1.1), "#2f5a35" if radius < 0.6 else "#8d877c")
    pen.rounded_rectangle((40, 40, 620, 260), 18, "#f6f3ea")
    for row, (name, colour) in enumerate(COLOURS.items()):
        route = sim.plan_route(terrain, sim.load_vehicle(name), START, GOAL)
        for line in (pixels(route.x, route.y), [(70, 90 + 60 * row), (150, 90 + 60 * row)]):
            pen.line(line, "white", 17, "curve")
            pen.line(line, colour, 11, "curve")
        label = f"{name}: {route.length:.0f} m, {route.duration:.0f} s"
        pen.text((175, 90 + 60 * row), label, "#222222", font, anchor="lm")
    for word, place, side in (("start", START, -1), ("goal", GOAL, 1)):
        pen.circle(*pixels(*place[:2]), 18, "white", "#222222", 5)
        (at,) = pixels(place[0] + 17 * side, place[1])
        pen.text(at, word, "white", font, anchor="mm", stroke_width=4, stroke_fill="#222222")
    picture.reduce(2).save(output, quality=85, subsampling=0)


if __name__ == "__main__":
    main(*sys.argv[1:2])
