"""What the menu, the map and their like have in common. One is open at a time, and Esc closes it."""


class Panel:
    """It gets input before the drive does. It holds state only: its drawing is in `ui`."""

    pauses = True  # the drive stands still while it is open
    hides_drive = False  # it shows a scene of its own, and even the drive's camera and route wait
    wants_escape = False  # Esc goes to `press`, and does not close it
    busy = False  # its picture is changing without any input
    size = (1280, 720)  # of the last frame, in pixels

    def press(self, key: str, actions: list[str]) -> bool:
        """A key or button went down, which is bound to these actions. False lets them run as usual."""
        return False

    def repeat(self, key: str, actions: list[str]) -> None:
        """Called many times a second while a key stays down."""

    def release(self, key: str) -> None:
        """A key or button went up."""

    def point(self, at: tuple[float, float]) -> None:
        """The mouse moved, to these pixels from the top left."""

    def orbit(self, yaw: float, pitch: float) -> None:
        """As a camera's, in one that hides the drive."""

    def scroll(self, notches: float) -> None:
        """The wheel turned; away from the user is positive."""

    def beat(self) -> None:
        """A sixtieth of a second has passed."""

    def closed(self) -> None:
        """It was closed, or another took its place."""
