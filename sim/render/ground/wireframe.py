"""The wireframe's colours, which its shader and its legend share."""

INKS = {
    "CORNER_INK": (0.93, 0.96, 1.0),
    "CELL_INK": (0.03, 0.07, 0.14),  # of the borders, and of the triangles' shades
    "DIAGONAL_INK": (1.0, 0.86, 0.2),
    "CENTRE_INK": (1.0, 0.2, 0.12),
}
