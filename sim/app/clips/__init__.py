"""Clips: the drive as a GIF, a WebP or an MP4, encoded frame by frame as it goes."""
