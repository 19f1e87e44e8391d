"""The parts of a comparison. A margin is how large a difference could be by error alone."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from limbwise import _core
from limbwise.support.arrays import Floats

Verdict = Literal["changed", "no clear change", "not seen", "not judged"]
#: What is compared of each angle.
FIGURES = ("peak", "lowest", "range", "mean")


@dataclass(frozen=True)
class Change:
    """One number, before and after."""

    before: float
    after: float
    #: After minus before.
    difference: float
    #: None, as `exceeds` is, where the uncertainty is not known.
    margin: float | None
    #: Whether the difference is larger than its margin.
    exceeds: bool | None


@dataclass(frozen=True)
class ScoreChange(Change):
    """A clinical test's score: the mean of its attempts."""

    unit: str
    #: A recording stopped during a hold, which therefore lasted longer.
    cut_off: bool


@dataclass(frozen=True)
class AngleChange:
    """Degrees, as means over the cycles. The figures are None if the angle was not seen."""

    #: "changed" if any figure exceeds its margin; else "not judged" if any has none.
    verdict: Verdict
    peak: Change | None = None
    lowest: Change | None = None
    range: Change | None = None
    #: Over the aligned cycle.
    mean: Change | None = None
    #: The recordings, "before" or "after", that show too little of the angle.
    unseen: tuple[str, ...] = ()
    #: Whether over a tenth of it was hidden and filled in.
    inferred: bool = False
    #: The limb is raised between two planes, where flexion and abduction trade places easily.
    between_planes: bool = False

    def figures(self) -> dict[str, Change]:
        return {name: change for name in FIGURES if (change := getattr(self, name))}


@dataclass(frozen=True, eq=False)
class Aligned:
    """One recording along the aligned cycle. Row i is the same moment in both recordings."""

    #: (cycle, point): seconds on the recording's own clock.
    times: Floats
    #: The mean curve of each angle, its 90% margin, and the share of cycles in which it was seen.
    angles: dict[str, Floats] = field(repr=False)
    margins: dict[str, Floats] = field(repr=False)
    seen: dict[str, Floats] = field(repr=False)
    #: The cycle that is nearest to the mean.
    typical: int


@dataclass(frozen=True)
class SharedError:
    """The error that repeats in two lifted recordings, and so cancels in a change of angle."""

    #: From 0 to 1. It falls with each of the three distances below.
    correlation: float
    #: Degrees between the cameras' lines of sight, as the person's trunk has them.
    view: float
    #: Degrees between the limbs' directions along the cycle.
    posture: float
    #: The share by which the body's proportions differ.
    build: float


@dataclass(frozen=True, eq=False)
class MovementChange:
    """One movement that both recordings show."""

    name: str
    #: What a cycle is. "whole" is a movement that is compared once, from start to end.
    cycle: Literal["repetition", "stride", "whole"]
    #: From 0 to 1: how alike the two are in shape, leaving size and pace aside.
    likeness: float
    #: Seconds that a cycle takes. None for a posture that is held.
    duration: Change | None
    angles: dict[str, AngleChange]
    before: Aligned = field(repr=False)
    after: Aligned = field(repr=False)
    #: None unless both are lifted, unmirrored, and know where their cameras stood.
    shared_error: SharedError | None = None

    @property
    def changed(self) -> list[str]:
        """The angles that changed, the clearest first."""

        def clearness(name: str) -> float:
            figures = self.angles[name].figures().values()
            return max(abs(c.difference) / c.margin for c in figures if c.margin)

        names = [name for name, angle in self.angles.items() if angle.verdict == "changed"]
        return sorted(names, key=clearness, reverse=True)


def change_of(before: ArrayLike, after: ArrayLike, error: float) -> Change:
    """From a value for each cycle, and the margin that measuring gives the difference."""
    return Change(*_core.measures.change_of(np.atleast_1d(before), np.atleast_1d(after), error))
