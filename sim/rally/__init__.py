"""The rally: laying stages, racing them, and keeping records."""
