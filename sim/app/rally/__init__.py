"""The rally as the user meets it: starting races, and setting out courses."""
