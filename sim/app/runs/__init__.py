"""Runs: drives kept as poses, in .hillrun files, and played again."""
