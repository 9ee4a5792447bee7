"""Runs: drives recorded frame by frame, with their ground, and their .hillrun files."""
