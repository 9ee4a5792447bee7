"""Where the menu's parts lie, for drawing and for the mouse alike. Lengths are the menu's own units."""

WIDTH, HEIGHT = 600, 506
PADDING = 24
TABS_HEIGHT = 54
ROWS_TOP, ROW_HEIGHT, ROWS = 64, 33, 12
ARROWS = 340, WIDTH - PADDING - 18  # x of the two, with the value between them


def placement(size: tuple[int, int]) -> tuple[float, float, float]:
    """The menu's left and top in pixels, and the pixels in a unit. It fills a small window."""
    width, height = size
    scale = min(width / (WIDTH + 20), height / (HEIGHT + 20), max(height / 640, 1.0))
    return (width - WIDTH * scale) / 2, (height - HEIGHT * scale) / 2, scale


def tab_width(tabs: int) -> float:
    return (WIDTH - 2 * PADDING) / tabs
