"""The ground: the four-triangle cell, Perlin landscapes, height maps and sculpting."""
