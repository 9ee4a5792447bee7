"""A drive in progress, with no window: playback, view options and the open document."""
