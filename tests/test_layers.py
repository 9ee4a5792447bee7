"""Imports run one way. Those for types, and those inside functions, count too."""

import ast
from functools import cache

import pytest
from support import ROOT

# A package's members, from low to high. Each may import only those before it.
LAYERS = {
    "sim": [
        "errors", "arrays", "progress", "jobs", "files", "json_file", "outputs", "terrain", "places",
        "vehicles", "world", "navigation", "meshes", "runs", "rally", "render", "library", "app", "viewer",
    ],
    "sim.terrain": [
        "cell", "gradient_noise", "landscapes", "tiles", "features", "edits", "field", "watch", "brushes",
        "construction", "raycast", "scenery", "mesh", "georeference", "source", "resample", "backdrop",
        "labels", "courses", "ground", "start", "heightmap", "perlin", "proving_ground", "guesses", "formats",
    ],
    "sim.terrain.features": [
        "feature", "lines", "segments", "earthworks", "grading", "junctions", "relaxation",
        "least_squares", "catalogue", "packing", "afar", "layer", "countryside", "lettering", "models",
    ],
    "sim.terrain.scenery": [
        "surfaces", "patterns", "biomes", "cover", "land_use", "sites", "solids", "memo", "land", "rays",
    ],
    "sim.terrain.formats": [
        "grid", "options", "sidecars", "prepare", "coordinates", "text", "readers", "downloads", "export",
        "saves", "tracks", "vectors", "loading",
    ],
    "sim.terrain.formats.vectors": [
        "gdal_worker", "gdal", "files", "tags", "reading", "pieces", "chains", "waters", "roads", "buildings",
        "start", "importing",
    ],
    "sim.places": ["web", "cache", "square", "search", "elevation", "vector_tiles", "loading"],
    "sim.vehicles": ["spec", "contact", "dynamics", "traversability", "places"],
    "sim.vehicles.dynamics": [
        "controls", "motion", "outline", "steering", "driving", "suspension", "energy", "barriers",
        "collisions", "scenery", "model", "seating", "step",
    ],
    "sim.app": [
        "sdl", "notices", "panels", "settings", "recovery", "profile", "modes", "drive", "document",
        "input", "guidance", "rally", "clips", "sound", "ui", "platform", "session", "commands", "loop",
        "flags", "launch",
    ],
    "sim.app.ui": [
        "units", "fonts", "shot", "text_canvas", "key_help", "legend", "guidance_bar", "dashboard",
        "explain", "menu", "race", "lesson", "map", "hud", "compositor",
    ],
    "sim.render": [
        "camera", "gpu", "daylight", "quality", "shadows", "ground", "sky", "frame_block", "scenery",
        "vehicle", "tiles", "props", "features", "scene",
    ],
    "sim.rally": [
        "stage", "field", "bends", "attempts", "records", "area", "line", "track", "roads", "names", "laying",
        "ways", "courses", "importing", "stored", "challenge",
    ],
    "sim.navigation": [
        "path", "line_files", "route", "planning", "reach", "recorded", "track_check", "piloting",
    ],
}  # fmt: skip
EXCEPTIONS = {("sim.vehicles.spec.definition", "sim.meshes.vehicle_mesh.vehicle_mesh")}  # for `Vehicle.mesh`
LOWEST_USER = {"OpenGL": "render", "pygame": "app"}  # of each library, among the members of `sim`


def folder_of(package):
    return ROOT.joinpath(*package.split("."))


@cache
def imported_by(module):
    names, parts = [], module.split(".")
    for node in ast.walk(ast.parse(folder_of(module).with_suffix(".py").read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = [*(parts[: -node.level] if node.level else ()), *filter(None, [node.module])]
            names += [".".join([*base, alias.name]) for alias in node.names]
    return names


def imports_in(package):
    """Rows of a member, a module in it, and a dotted name that this imports."""
    folder = folder_of(package)
    for path in sorted(set(folder.rglob("*.py")) - {folder / "__init__.py"}):
        member = path.relative_to(folder).parts[0].removesuffix(".py")
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        yield from ((member, module, name) for name in imported_by(module))


@pytest.mark.parametrize("package", LAYERS)
def test_every_member_has_its_layer(package):
    folder = folder_of(package)
    members = {path.relative_to(folder).parts[0].removesuffix(".py") for path in folder.rglob("*.py")}
    assert sorted(LAYERS[package]) == sorted(members - {"__init__"})


@pytest.mark.parametrize("package", LAYERS)
def test_imports_run_one_way(package):
    rank = {member: number for number, member in enumerate(LAYERS[package])}
    upwards = set()
    for member, module, name in imports_in(package):
        if f"{name}.".startswith(f"{package}.") and name != "sim.__version__":
            # What is no member comes from the package's `__init__`, which stands above them all.
            used = name.removeprefix(f"{package}.").partition(".")[0]
            if rank.get(used, len(rank)) > rank[member]:
                upwards.add((module, name))
    assert not upwards - EXCEPTIONS


def test_the_library_loads_neither_opengl_nor_pygame():
    rank = LAYERS["sim"].index
    for member, module, name in imports_in("sim"):
        if lowest := LOWEST_USER.get(name.partition(".")[0]):
            assert rank(member) >= rank(lowest), (module, name)
