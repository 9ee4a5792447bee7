"""Free driving, a race and a replay, behind one protocol."""
