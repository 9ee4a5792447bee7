"""What `--quality` trades for speed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    reach: int  # 1 m cells each way from the vehicle; a multiple of 4
    far_reach: int  # and cells each way in every coarser level; no more than `reach`
    view_distance: float  # m at least; a large map is drawn to its far edge
    features_reach: float  # m to which roads and buildings are drawn
    samples: int  # of anti-aliasing
    shadow_size: int  # texels a side of the vehicle's shadow
    rich: bool  # ground lit per pixel, softer shadows, trees' shadows, and water that mirrors the scene

    @property
    def blending(self) -> tuple[float, float, float, float]:
        """Cells out at which the first level, and then any other, starts and ends its blend to the next.

        A blend must start clear of the finer level's edge, and end just inside the level's own.
        """
        return self.reach / 2 + 9, self.reach - 0.5, self.reach / 2 + 2, self.far_reach - 0.5


QUALITIES = {
    "fast": Quality(
        32, 24, view_distance=3000.0, features_reach=620.0, samples=1, shadow_size=256, rich=False
    ),
    "high": Quality(
        64, 64, view_distance=6000.0, features_reach=1300.0, samples=4, shadow_size=1024, rich=True
    ),
}
