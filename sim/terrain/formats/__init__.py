"""Terrain in files: height maps in and out, and saves. A format's library is imported on first use."""
