"""The drive in progress: its mode, its time, the brush, the view, and what is recorded of it."""
