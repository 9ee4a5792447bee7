"""Finding a way that a vehicle can really drive, and driving it. Start at `planner.py` and `autopilot.py`.

Points and directions seen from above are complex numbers here, east + i north.
"""
