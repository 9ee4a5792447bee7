"""A drive as a glTF 2.0 file, for Blender and for game engines. Start at `drive`."""
