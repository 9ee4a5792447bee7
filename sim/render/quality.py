"""What `--quality` trades for speed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    reach: int  # cells that each level of detail spans each way from the vehicle; a multiple of 4
    samples: int  # of anti-aliasing
    shadow_size: int  # texels a side of the vehicle's shadow
    view_distance: float  # m at least; a large map is drawn to its far edge
    scatter_reach: float  # scales the distance to which tufts, stones and shrubs are drawn
    rich: bool  # textured ground lit per pixel, softer shadows, and the vehicle's shadow on itself

    @property
    def exact_reach(self) -> int:
        """Cells each way that are never blended with the next level. It clears the finer level's edge."""
        return self.reach // 2 + 9


QUALITIES = {
    "fast": Quality(
        reach=32, samples=1, shadow_size=256, view_distance=4000.0, scatter_reach=0.7, rich=False
    ),
    "high": Quality(
        reach=96, samples=4, shadow_size=1024, view_distance=6000.0, scatter_reach=1.8, rich=True
    ),
}
