"""Finding what two recordings share, and which moment of one is which of the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from limbwise import _core
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.results import Change
from limbwise.support.arrays import Floats


@dataclass(frozen=True)
class Pairing:
    """The same movement in both recordings."""

    kind: Literal["repetition", "stride", "whole"]
    #: The angle that leads a repetition, with its side if one works; "walk", "run" or "movement".
    lead: str
    #: Before and after, (cycle, point): fractional rows. A point is one moment of the movement.
    rows: tuple[Floats, Floats]
    #: The seconds that a cycle takes; None for a posture that is held.
    duration: Change | None
    likeness: float


def _cycle_sets(recording: Recording) -> Iterator[tuple[str, str, str, Floats]]:
    """The rows at which each cycle starts, turns and ends, a set or a walk at a time."""
    clock = recording.signals.times
    numbers = np.arange(len(clock), dtype=float)

    def rows(cycles: list[list[float]]) -> Floats:
        marks = np.interp(np.reshape(cycles, (-1, 3)), clock, numbers)
        return marks[(marks[:, 0] < marks[:, 2]) & (np.diff(marks) >= 0).all(axis=1)]

    for done in recording.measures.sets:
        whole = [repetition for repetition in done.repetitions if not repetition.cut_off]
        for side in (None, "left", "right"):
            if times := [[r.start, r.turn, r.end] for r in whole if r.side == side]:
                yield "repetition", done.angle, side or "", rows(times)
    for walk in recording.measures.walks:
        threes = zip(walk.steps, walk.steps[1:], walk.steps[2:], strict=False)
        strides = [three for three in threes if three[0].side == three[2].side == "left"]
        times = [[step.heel_strike for step in stride] for stride in strides]
        yield "stride", "run" if walk.running else "walk", "", rows(times)


def align(before: Recording, after: Recording) -> tuple[list[Pairing], list[float]]:
    """The movements that both show, and the share of each recording's activity that they hold."""
    both = before, after
    found, shares = _core.measures.align(
        [(r.signals.joints, r.angles.T) for r in both], [list(_cycle_sets(r)) for r in both]
    )
    return [
        Pairing(kind, lead, rows, Change(*duration) if duration else None, likeness)
        for kind, lead, rows, duration, likeness in found
    ], shares
