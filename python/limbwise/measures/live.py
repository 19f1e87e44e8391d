"""Counting as the poses arrive."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from limbwise._core import measures
from limbwise.body.motion import JOINTS, Status
from limbwise.capture.live import LivePose
from limbwise.measures.catalogue import Exercise, catalogue_for
from limbwise.support.arrays import floats
from limbwise.support.checks import check_type
from limbwise.support.streams import Stream


class Tally(NamedTuple):
    #: Repetitions so far, of all exercises. It never goes down.
    repetitions: int
    #: The hold that is going on, or else the latest set; None while it has no name.
    exercise: str | None
    #: Seconds for which that hold has lasted; 0 if there is none.
    held: float


def _new_core(exercise: str | Exercise | None, catalogue: Sequence[Exercise]) -> measures.Counter:
    return measures.Counter(catalogue_for(exercise, catalogue).core)


class LiveCounter(Stream[measures.Counter]):
    """Push each pose from a `LiveLifter`; get the count so far. The arguments are `measure`'s."""

    def __init__(
        self, exercise: str | Exercise | None = None, *, catalogue: Sequence[Exercise] = ()
    ) -> None:
        self._names = [one.name for one in catalogue_for(exercise, catalogue).exercises]
        super().__init__(partial(_new_core, exercise, catalogue))

    def push(self, pose: LivePose) -> Tally:
        """Returns the `Tally`. A repetition counts once it is most of the way back."""
        check_type("pose", pose, LivePose, "a LivePose")
        positions = floats(pose.positions, "positions", (len(JOINTS), 3))
        with self._turn:
            count, place, held = self._core.push(pose.time, positions, pose.status == Status.SEEN)
            self._started = True
        return Tally(count, self._names[place] if place >= 0 else None, held)
