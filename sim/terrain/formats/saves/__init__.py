"""The .hilldrive file: a zip of a JSON manifest and bare arrays. docs/save-format.md specifies it."""
