"""What `--quality` trades for speed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    reach: int  # cells that each level of detail spans each way from the vehicle; a multiple of 8
    samples: int  # of anti-aliasing
    shadow_size: int  # texels a side of the vehicle's shadow
    scatter_reach: float  # scales the distance to which tufts, stones and shrubs are drawn
    rich: bool  # softer shadows, the vehicle's shadow on itself, and smoother texture filtering


QUALITIES = {
    "fast": Quality(reach=48, samples=1, shadow_size=256, scatter_reach=1.0, rich=False),
    "high": Quality(reach=96, samples=4, shadow_size=1024, scatter_reach=1.8, rich=True),
}
