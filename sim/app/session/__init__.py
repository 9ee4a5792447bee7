"""A drive in progress, with no window: playback, view options, the brush and panels."""
