"""A challenge: somebody's run on a stage, to be raced against."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sim.errors import InputError
from sim.rally.attempts import Attempt, attempts_in
from sim.rally.stage import Stage, key_of
from sim.rally.stored import stage_of
from sim.runs.grounds import fingerprint
from sim.runs.run import Run, Segment
from sim.runs.writing import write_run
from sim.terrain.ground import Terrain, working_copy

UNNAMED = "Challenger"


@dataclass(frozen=True, eq=False)
class Challenge:
    terrain: Terrain
    stage: Stage
    driver: str
    ghost: Segment  # from tick 0
    splits: list[float]  # as far as the driver got

    @property
    def time(self) -> float | None:
        return self.splits[-1] if len(self.splits) == len(self.stage.gate_points) else None


def best_attempt(run: Run) -> tuple[int, Attempt] | None:
    """With its scene's number: the best at the last stage that was finished, or else the furthest."""

    def merit(found: tuple[int, Attempt]) -> tuple[bool, int, float]:
        number, (_, splits, finished) = found
        return finished, number if finished else len(splits), -splits[-1]

    scenes = enumerate(run.segments)
    return max(
        ((k, each) for k, scene in scenes for each in attempts_in(scene, k == 0)), key=merit, default=None
    )


def challenge_in(run: Run) -> Challenge:
    if not (found := best_attempt(run)):
        raise InputError("it holds no race, so it can only be watched, with --replay")
    number, attempt = found
    segment = run.segments[number]
    ghost, ground = (
        replace(segment, rows=np.asarray(segment.rows)[attempt.frames, :1]),
        run.grounds[segment.ground],
    )
    ground.seek(sum(len(each.rows) for each in run.segments[:number]) + int(attempt.frames[0]))
    terrain = working_copy(ground.terrain)
    stage = stage_of(terrain, ghost)
    if attempt.finished and not stage.course.gold_time:  # it was recorded as its jumps were first made
        stage = stage.with_course(gold_time=attempt.splits[-1])
    words = f"{ground.original or fingerprint(terrain)}/{ghost.vehicle.source}".encode(errors="replace")
    stage = replace(
        stage, key=key_of(words + stage.course.gates.astype("<f8").tobytes()), original=ground.original
    )
    return Challenge(terrain, stage, run.driver or UNNAMED, ghost, attempt.splits)


def write_challenge(run: Run, driver: str, path: Path) -> None:
    """`run` is that of one race. The file holds the user's vehicle alone, and needs no other file."""
    (segment,) = run.segments
    alone = replace(segment, rows=np.asarray(segment.rows)[:, :1])
    write_run(Run(run.grounds, [alone], driver), path, portable=True)
