"""How a vehicle stands on the ground: `settle`, by either contact method."""
