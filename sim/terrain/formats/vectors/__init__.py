"""Roads, buildings, water and woods from vector files, such as OpenStreetMap's. Start at `importing.py`."""
