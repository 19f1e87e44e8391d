"""What `measure` returns. Seconds, metres and degrees; None is what cannot be known.

`inferred` marks a result that rests in part on joints that were hidden and filled in. A margin is
half the width of a 90% interval, and only lifted motion has one.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from limbwise.support.json_data import to_json_data

Side = Literal["left", "right"]
FootStrike = Literal["rearfoot", "midfoot", "forefoot"]


@dataclass(frozen=True)
class Moment:
    """An angle at one time."""

    time: float
    angle: float
    margin: float | None


@dataclass(frozen=True)
class Reach:
    """Where one side's angle is largest and smallest in a repetition."""

    most: Moment
    least: Moment
    inferred: bool


@dataclass(frozen=True)
class Repetition:
    """Out from rest at `start`, furthest at `turn`, and back at `end`."""

    start: float
    turn: float
    end: float
    duration: float
    #: The side that works; None if both do, or the trunk.
    side: Side | None
    #: The leading angle at the turn, how far it moved, and the margin of either.
    peak: float
    range: float
    margin: float | None
    #: How far the hips sank, or rose from a seat; None in an exercise that does not lower them.
    depth: float | None
    #: Range of motion of each angle that was in view throughout, by its full name.
    ranges: dict[str, float]
    #: The recording starts or ends during it, so its duration is too short.
    cut_off: bool
    inferred: bool
    #: Where the leading angle is largest and smallest: for a knee, most and least bent.
    most: Moment
    least: Moment
    #: The same for "left" and "right", where both sides work. One that is out of view is left out.
    sides: dict[str, Reach] = field(default_factory=dict)


@dataclass(frozen=True)
class RepetitionSet:
    """Repetitions of one exercise that follow each other."""

    start: float
    end: float
    #: The angle that leads the exercise, without its side, such as "knee_flexion".
    angle: str
    count: int
    repetitions: tuple[Repetition, ...]
    #: Its name in the catalogue, or None for a movement that is none of those for sure.
    exercise: str | None = None


@dataclass(frozen=True)
class Hold:
    """An exercise that is held still, such as a plank."""

    start: float
    end: float
    duration: float
    exercise: str
    #: The leg that is stood on, or the side that is down.
    side: Side | None
    #: The recording starts or ends during it, so it lasted longer.
    cut_off: bool
    inferred: bool


@dataclass(frozen=True)
class Symmetry:
    """One angle's mean range of motion on each side, in the set or walk from `start` to `end`."""

    start: float
    end: float
    during: Literal["repetitions", "walk"]
    #: Without its side, such as "knee_flexion".
    angle: str
    left: float
    right: float
    #: Left minus right, in degrees and as a percentage of their mean.
    difference: float
    percent: float
    #: From the scatter between cycles and the lifter's uncertainty; None if neither is known.
    margin: float | None
    #: Whether the difference is larger than its margin.
    exceeds: bool
    inferred: bool


@dataclass(frozen=True)
class Step:
    """A foot's swing, from `toe_off` to `heel_strike`."""

    side: Side
    #: None if the foot was already in the air when the recording began.
    toe_off: float | None
    heel_strike: float
    #: Since the other foot's heel strike; None for a walk's first step.
    duration: float | None
    #: How far ahead of the other foot it landed.
    length: float | None
    inferred: bool
    #: From its heel strike until this foot leaves the floor again.
    contact_time: float | None = None
    #: In a run, how long both feet were in the air before its heel strike.
    flight_time: float | None = None
    #: How far ahead of the hips the ankle landed.
    overstride: float | None = None
    #: The sole against the floor as it landed; toes up is positive.
    foot_angle: float | None = None


@dataclass(frozen=True)
class Band:
    """An angle at every 2% of the gait cycle, from one heel strike (0%) to the next (100%)."""

    mean: tuple[float, ...]
    #: The standard deviation; None if there is only one stride.
    spread: tuple[float, ...] | None


@dataclass(frozen=True)
class AngleCycle(Band):
    """Over the strides of the angle's own side, or the left's for the trunk and the pelvis."""

    strides: int
    #: The same in other people, as the walk's `normal_source` says; None if that is not known.
    normal: Band | None
    inferred: bool


@dataclass(frozen=True)
class Sides:
    """A mean for each side."""

    left: float | None
    right: float | None


@dataclass(frozen=True)
class Walk:
    """One bout of walking or running, from its first gait event to its last."""

    start: float
    end: float
    running: bool
    steps: tuple[Step, ...]
    #: Steps a minute.
    cadence: float
    #: None, as `speed` is, unless the person is seen to travel over the floor.
    step_length: float | None
    speed: float | None
    step_lengths: Sides
    step_times: Sides
    #: The share of a stride, from 0 to 1, for which each foot is on the floor.
    stance_shares: Sides
    inferred: bool
    #: Means over the steps, in which each side counts alike.
    contact_time: float | None = None
    flight_time: float | None = None
    overstride: float | None = None
    foot_angle: float | None = None
    #: The part of a runner's foot that lands first; None in a walk, or if it is unsure.
    foot_strike: FootStrike | None = None
    #: Each angle that was in view for a whole stride, by its full name.
    cycles: dict[str, AngleCycle] = field(default_factory=dict)
    #: A sentence that says whose strides the normal bands are.
    normal_source: str | None = None


@dataclass(frozen=True)
class SitToStand:
    """One rise from a seat, from the first lean forwards until upright."""

    start: float
    end: float
    duration: float
    #: How far the hips rose.
    rise: float
    inferred: bool
    #: When the hips start to rise.
    seat_off: float
    #: How long the person sat before `start`; None if they were not seen to sit down.
    rest: float | None


@dataclass(frozen=True)
class Jump:
    take_off: float
    landing: float
    flight_time: float
    #: How far the centre of mass rose after take-off, from the flight time.
    height: float
    #: How far the feet landed from where they left; None if the camera moves.
    distance: float | None
    inferred: bool
    #: When the person left a still stand, or landed from a box; None if they did neither.
    start: float | None = None
    #: When the hips were lowest before take-off.
    lowest: float | None = None
    #: How far they sank from the still stand, or else how high the box was.
    dip: float | None = None
    drop: float | None = None


@dataclass(frozen=True)
class Phase:
    name: str
    start: float
    end: float


@dataclass(frozen=True)
class ClinicalTest:
    """A named test, such as "timed up-and-go"."""

    name: str
    start: float
    end: float
    duration: float
    #: What clinicians record, in `unit`: "s", "rises", "m/s", "cm" or "°".
    score: float
    unit: str
    margin: float | None
    side: Side | None
    phases: tuple[Phase, ...]
    #: Further figures, in seconds, metres and degrees.
    details: dict[str, float]
    inferred: bool


@dataclass(frozen=True)
class Measures:
    """Everything that fits the movement, in order of time. What does not fit is empty."""

    sets: tuple[RepetitionSet, ...] = ()
    symmetry: tuple[Symmetry, ...] = ()
    walks: tuple[Walk, ...] = ()
    sit_to_stands: tuple[SitToStand, ...] = ()
    jumps: tuple[Jump, ...] = ()
    #: The height that lengths rest on, if the person's own was not given.
    assumed_height: float | None = None
    holds: tuple[Hold, ...] = ()
    tests: tuple[ClinicalTest, ...] = ()
    #: If nothing was measured, or not what was stated, a sentence that says why.
    why_none: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Returns plain lists and dicts for JSON, with numbers to three decimals."""
        return {name: to_json_data(value) for name, value in vars(self).items()}
