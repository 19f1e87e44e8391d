"""Named tests, with the score that clinicians record. See docs/reference/measures.md."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from limbwise._core import InputError
from limbwise._core.body import smoothed
from limbwise._core.measures import LEAST_RANGE
from limbwise.body.skeleton import with_side
from limbwise.measures.results import (
    ClinicalTest,
    Measures,
    Moment,
    Phase,
    Repetition,
    Side,
    SitToStand,
)
from limbwise.measures.signals import ANKLE, SIDES, Signals, joints_of, known, mean_known
from limbwise.support.checks import check_number

_UP_AND_GO = "stand up", "walk out", "turn", "walk back", "turn and sit down"
_COURSE = 2.2, 5.5  # Legs from the seat that pass for three metres, as one camera sees them.
_BACK_AT_SEAT = 1.5  # Legs.
_PAUSES = 5.0, 20.0  # Seconds from one rise of a test to the next, unstated and stated.
_SETTLED = 1.5  # Seconds on the seat before a test begins.
_HALF_MINUTE, _OVERRUN = 30.0, 5.0
_SAME_DISTANCE = 0.2  # The share by which a walk may seem longer or shorter than was stated.
_ON_THE_SPOT = 0.5  # Legs from take-off to landing.
_FOOT_UP = 0.04  # Legs.
_LONGEST_REBOUND = 0.8  # Seconds.
_JOINT_ANGLES = (
    *("hip_flexion", "hip_abduction", "knee_flexion", "ankle_flexion", "elbow_flexion"),
    *("shoulder_flexion", "shoulder_abduction", "shoulder_rotation"),
)
#: Exercises that move one joint. Stating one asks for its range of motion.
_OF_ONE_JOINT = (
    *("shoulder abduction", "shoulder flexion", "shoulder extension", "shoulder scaption"),
    *("shoulder rotation", "heel slide", "knee extension", "straight leg raise", "hip abduction"),
)


@dataclass(frozen=True)
class _Search:
    """The search for one test."""

    name: str
    signals: Signals
    measures: Measures
    #: The user said that this is what was done, so it need not be told from everyday movement.
    is_stated: bool
    distance: float | None

    def found(
        self,
        span: tuple[float, float],
        inferred: bool,
        details: dict[str, float | None],
        score: tuple[float, str] | None = None,
        phases: Sequence[Phase] = (),
        side: Side | None = None,
        margin: float | None = None,
    ) -> ClinicalTest:
        """The score is the duration, unless another is given."""
        start, end = span
        value, unit = score or (end - start, "s")
        figures = {name: figure for name, figure in details.items() if figure is not None}
        return ClinicalTest(
            self.name, *span, end - start, value, unit, margin, side, (*phases,), figures, inferred
        )


_Tests = Iterator[ClinicalTest]


def _phases(names: Sequence[str], marks: Sequence[float]) -> list[Phase]:
    return [Phase(name, *span) for name, span in zip(names, pairwise(marks), strict=True)]


def _chair_stands(search: _Search) -> Iterator[list[SitToStand]]:
    """Rises in an unbroken series. A test starts from sitting, not from sinking onto the seat."""
    series: list[list[SitToStand]] = []
    pause = _PAUSES[search.is_stated]
    for rise in search.measures.sit_to_stands:
        # A rise has no rest if the way down was hidden, by a gap or a cut.
        if series and rise.rest is not None and rise.start - series[-1][-1].end < pause:
            series[-1].append(rise)
        else:
            series.append([rise])
    for rises in series:
        if search.is_stated or rises[0].rest is None or rises[0].rest > _SETTLED:
            yield rises


def _of_rises(
    search: _Search, rises: list[SitToStand], end: float, score: tuple[float, str] | None = None
) -> ClinicalTest:
    phases = [Phase(f"rise {i}", one.start, min(one.end, end)) for i, one in enumerate(rises, 1)]
    mean = mean_known([rise.duration for rise in rises])
    inferred = any(rise.inferred for rise in rises)
    details = {"rises": len(rises), "mean_rise_time": known(mean)}
    return search.found((rises[0].start, end), inferred, details, score, phases)


def _five_times(search: _Search) -> _Tests:
    for rises in _chair_stands(search):
        if len(rises) == 5 or (search.is_stated and len(rises) > 5):
            yield _of_rises(search, rises[:5], rises[4].end)


def _half_minute(search: _Search) -> _Tests:
    signals = search.signals
    for rises in _chair_stands(search):
        end = rises[0].start + _HALF_MINUTE
        cycle = (rises[-1].end - rises[0].start) / len(rises)
        # If the recording stops early, that must leave no time for another rise.
        seen = signals.times[signals.rows(rises[-1].end, end)]
        gaps = seen[np.isnan(signals.pelvis[signals.rows(rises[-1].end, end), 0])]
        is_whole = not len(gaps) or end - gaps[0] < min(cycle / 2, _OVERRUN)
        fits = len(rises) > 5 and -1.5 * cycle < rises[-1].end - end < _OVERRUN
        if is_whole and (fits or search.is_stated):
            counted = [rise for rise in rises if (rise.seat_off + rise.end) / 2 <= end] or rises[:1]
            yield _of_rises(search, counted, end, (len(counted), "rises"))


def _up_and_go(search: _Search) -> _Tests:
    signals, walks = search.signals, search.measures.walks
    if not (search.is_stated or (walks and search.measures.sit_to_stands)):
        return
    for marks, distance, miss, inferred in signals.core.up_and_gos(search.is_stated):
        walked = any(marks[0] < (walk.start + walk.end) / 2 < marks[-1] for walk in walks)
        course = _COURSE[0] < distance / signals.leg < _COURSE[1]
        returned = miss < _BACK_AT_SEAT * signals.leg
        if search.is_stated or (walked and ((course and returned) or not signals.travels)):
            details = {"distance": distance if signals.travels else None}
            phases = _phases(_UP_AND_GO, marks)
            yield search.found((marks[0], marks[-1]), inferred, details, phases=phases)


def _walking_speed(search: _Search) -> _Tests:
    if (distance := search.distance) is None:
        return
    signals = search.signals
    for walk in search.measures.walks:
        start, end = walk.start, walk.end
        # A recording that was trimmed to the course opens and closes in mid-step.
        step, (first, last) = 60 / walk.cadence, signals.motion.times[[0, -1]].tolist()
        if start - first < step and walk.steps[0].toe_off is None:
            start = first
        if last - end < step:
            end = last
        if walk.speed is None:
            # Nothing shows which of several bouts was the course.
            if len(search.measures.walks) > 1:
                return
        elif (covered := walk.speed * (end - start)) < (1 - _SAME_DISTANCE) * distance:
            continue
        elif covered > (1 + _SAME_DISTANCE) * distance:
            spare = (end - start - distance / walk.speed) / 2
            start, end = start + spare, end - spare
        details: dict[str, float | None] = {"distance": distance, "cadence": walk.cadence}
        yield search.found((start, end), walk.inferred, details, (distance / (end - start), "m/s"))


def _held(search: _Search) -> _Tests:
    signals = search.signals
    for hold in (hold for hold in search.measures.holds if hold.exercise == search.name):
        rows = signals.rows(hold.start, hold.end)
        details: dict[str, float | None] = {"cut_off": 1 if hold.cut_off else None}
        if hold.exercise == "wall sit":
            knees = [signals.angles[f"{side}_knee_flexion"][rows] for side in SIDES]
            details["knee_flexion"] = known(mean_known(knees))
        lift = mean_known(np.diff(signals.joints[rows, ANKLE : ANKLE + 2, 1])) / signals.leg
        if hold.exercise != "single-leg stance" or abs(lift) > _FOOT_UP:
            yield search.found((hold.start, hold.end), hold.inferred, details, side=hold.side)


def _countermovement_jump(search: _Search) -> _Tests:
    for jump in search.measures.jumps:
        fits = jump.dip is not None and (jump.distance or 0) < _ON_THE_SPOT * search.signals.leg
        if fits or (search.is_stated and jump.drop is None):
            marks = [t for t in (jump.start, jump.lowest, jump.take_off) if t is not None]
            marks = [min(mark, jump.take_off) for mark in marks] + [jump.landing]
            phases = _phases(("dip", "push", "flight")[1 - len(marks) :], marks)
            details = {"flight_time": jump.flight_time, "dip": jump.dip}
            if jump.start is not None:
                details["time_to_take_off"] = jump.take_off - jump.start
            score = 100 * jump.height, "cm"
            yield search.found((marks[0], jump.landing), jump.inferred, details, score, phases)


def _drop_jump(search: _Search) -> _Tests:
    for jump in search.measures.jumps:
        if jump.drop is None or jump.start is None:
            continue
        contact = jump.take_off - jump.start
        if contact > 0 and (search.is_stated or contact < _LONGEST_REBOUND):
            details: dict[str, float | None] = {
                "flight_time": jump.flight_time,
                "contact_time": contact,
                "reactive_strength_index": jump.height / contact,
                "drop": jump.drop,
            }
            phases = _phases(("contact", "flight"), (jump.start, jump.take_off, jump.landing))
            score = 100 * jump.height, "cm"
            yield search.found((jump.start, jump.landing), jump.inferred, details, score, phases)


def _single_leg_squat(search: _Search) -> _Tests:
    signals = search.signals
    for found in (found for found in search.measures.sets if found.exercise == search.name):
        deepest = signals.row(np.array([one.turn for one in found.repetitions]))
        stands_on = signals.joints[deepest, ANKLE : ANKLE + 2, 1].argmin(axis=1)
        for number, side in enumerate(SIDES):
            name = f"{side}_knee_valgus"
            rows = deepest[(stands_on == number) & ~np.isnan(signals.angles[name][deepest])]
            if len(rows):
                knee = mean_known(signals.angles[f"{side}_knee_flexion"][rows])
                yield search.found(
                    (found.start, found.end),
                    signals.inferred(signals.rows(found.start, found.end), joints_of(name)),
                    {"knee_flexion": known(knee), "repetitions": len(rows)},
                    (mean_known(signals.angles[name][rows]), "°"),
                    side=side,
                    margin=known(mean_known(signals.margins(rows)[name])),
                )


def _range_of_motion(search: _Search) -> _Tests:
    if not search.is_stated:
        return
    for found in search.measures.sets:
        by_side: dict[Side | None, list[Repetition]] = {}
        for one in found.repetitions:
            by_side.setdefault(one.side, []).append(one)
        for side, own in by_side.items():
            most = max((one.most for one in own), key=lambda moment: moment.angle)
            least = min((one.least for one in own), key=lambda moment: moment.angle)
            name = with_side(side, found.angle) if side else found.angle
            inferred = any(one.inferred for one in own)
            yield _range(search, name, side, (own[0].start, own[-1].end), most, least, inferred)
    if not search.measures.sets:
        yield from _widest_range(search)


def _widest_range(search: _Search) -> _Tests:
    """Of the joint that is seen to move most, where it does not come back as in a repetition."""
    signals, widest, best = search.signals, LEAST_RANGE, None
    for side in SIDES:
        for name in (with_side(side, angle) for angle in _JOINT_ANGLES):
            seen = signals.seen[:, joints_of(name)].all(axis=1)
            curve = smoothed(np.where(seen, signals.angles[name], np.nan), 2)
            if (size := np.fmax.reduce(curve) - np.fmin.reduce(curve)) > widest:
                widest, best = size, (name, side, curve)
    if best:
        name, side, curve = best
        rows = np.array([np.nanargmax(curve), np.nanargmin(curve)])
        margins = signals.margins(rows)[name]
        most, least = (
            Moment(float(signals.times[row]), float(curve[row]), known(margin))
            for row, margin in zip(rows, margins, strict=True)
        )
        span = min(most.time, least.time), max(most.time, least.time)
        yield _range(search, name, side, span, most, least, inferred=False)


def _range(
    search: _Search,
    name: str,
    side: Side | None,
    span: tuple[float, float],
    most: Moment,
    least: Moment,
    inferred: bool,
) -> ClinicalTest:
    details: dict[str, float | None] = {f"most_{name}": most.angle, f"least_{name}": least.angle}
    margins = [moment.margin for moment in (most, least) if moment.margin is not None]
    margin = float(np.linalg.norm(margins)) if margins else None
    score = most.angle - least.angle, "°"
    return search.found(span, inferred, details, score, side=side, margin=margin)


#: For each test: how it is found, the exercise that it consists of, and what it needs to show.
_PROTOCOLS: dict[str, tuple[Callable[[_Search], _Tests], str | None, str]] = {
    "five-times sit-to-stand": (_five_times, "sit to stand", "five rises in a row"),
    "30-second chair stand": (_half_minute, "sit to stand", "30 s in view from the first rise on"),
    "timed up-and-go": (_up_and_go, None, "a rise, a turn and sitting down again, with no cut"),
    "walking speed": (_walking_speed, None, "one walk that covers the stated distance"),
    "single-leg stance": (_held, "single-leg stance", "a stand on one leg"),
    "plank": (_held, "plank", "a plank that is held"),
    "side plank": (_held, "side plank", "a side plank that is held"),
    "wall sit": (_held, "wall sit", "a wall sit that is held"),
    "countermovement jump": (_countermovement_jump, "jump", "a take-off and a landing"),
    "drop jump": (_drop_jump, "jump", "a drop from a box, and a jump straight after it"),
    "single-leg squat": (_single_leg_squat, "single-leg squat", "a squat with the knee in view"),
    "range of motion": (_range_of_motion, None, "a joint that is seen to move by 10°"),
}
TESTS = tuple(_PROTOCOLS)
EXERCISE_OF_TEST = {name: exercise for name, (_, exercise, _) in _PROTOCOLS.items() if exercise}


def check_distance(stated: str | None, distance: float | None) -> None:
    """A distance belongs to the test of walking speed, and to no other."""
    if distance is None:
        if stated == "walking speed":
            raise InputError("walking speed needs the distance that was walked, in metres")
        return
    check_number("distance", distance, 1, 10_000)
    if stated not in (None, "walking speed"):
        raise InputError(f"a distance is for the test of walking speed, not for {stated}")


def states_a_seat(stated: str | None) -> bool:
    """Whether this test or exercise is done from a seat."""
    return stated in ("sit to stand", *TESTS[:3])


def find_tests(
    signals: Signals, measures: Measures, stated: str | None, distance: float | None
) -> tuple[ClinicalTest, ...]:
    """The stated test, or else all whose protocol the movement fits, in order of time.

    `stated` names a test or an exercise. `measures` has everything else filled in.
    """
    check_distance(stated, distance)
    stated = "range of motion" if stated in _OF_ONE_JOINT else stated
    found = [
        test
        for name, (find, _, _) in _PROTOCOLS.items()
        if name == stated or stated not in TESTS
        for test in find(_Search(name, signals, measures, name == stated, distance))
    ]
    return tuple(sorted(found, key=lambda test: test.start))


def why_no_test(
    tests: Sequence[ClinicalTest], stated: str | None, distance: float | None
) -> str | None:
    """A sentence, if the user asked for a test and it was not found."""
    name = stated if distance is None else "walking speed"
    if name not in _PROTOCOLS or any(test.name == name for test in tests):
        return None
    return f"There is no score for {name}: it needs {_PROTOCOLS[name][2]}."
