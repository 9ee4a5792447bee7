"""Scenery: one seeded answer to what the surface is and what stands on it.

Drawing, maps, wheels and routes all ask `terrain.land`, so they agree.
"""
