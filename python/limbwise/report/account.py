"""What was done, in the words that the report and the terminal both lead with.

Postures and the built-in matches come from other models than the measures do. Where they disagree
the measures rule, so the others are shown only as far as they fit.
"""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from limbwise.measures.activities import JUMP, SIT_TO_STAND, Activity, Part, activities, overlap
from limbwise.measures.results import Jump, Measures, Repetition
from limbwise.support.formatting import capitalised, centimetres, counted, length_of_time, words

NOTHING = "Nothing was counted or timed"
_SAME_MOVEMENT = 15  # degrees
_SHORTEST_POSTURE = 0.3  # seconds that must be left of one beside an activity
#: Postures that the measures look for too, and more strictly.
_MEASURED_POSTURES = ("walking", "running", "jumping")
#: The built-in movements whose activities have other names.
_ACTIVITY_OF = {
    "walk": "walking",
    "run": "running",
    "stand up": SIT_TO_STAND,
    "sit down": SIT_TO_STAND,
}


class Series(NamedTuple):
    """All bouts of one thing."""

    bouts: list[Activity]

    @property
    def title(self) -> str:
        return capitalised(name_of(self.bouts[0]))

    @property
    def parts(self) -> list[Part]:
        return [part for bout in self.bouts for part in bout.parts]

    @property
    def repetitions(self) -> list[Repetition]:
        return [part.repetition for part in self.parts if part.repetition]

    @property
    def duration(self) -> float:
        return sum(bout.duration for bout in self.bouts)

    def sentence(self) -> str:
        """Such as "Sit to stand: 5 rises in 11.7 s"."""
        bouts, first = self.bouts, self.bouts[0]
        count = sum(bout.count for bout in bouts)
        heights = [part.event.height for part in self.parts if isinstance(part.event, Jump)]
        if first.unit is None:
            told = _times(bouts)
        elif first.name == JUMP and heights:
            best = centimetres(max(heights))
            told = f"{count} jumps, the highest {best}" if count > 1 else f"{best} high"
        elif len(bouts) > 1 and first.unit != "step":
            told = f"{counted(count, first.unit)} in {len(bouts)} sets"
        else:
            told = f"{counted(count, first.unit)} in {length_of_time(self.duration)}"
        return f"{self.title}: {told}"


class Account:
    def __init__(self, measures: Measures) -> None:
        self.measures, self.activities = measures, activities(measures)
        #: Those that are no piece of another.
        self.main = [one for one in self.activities if not one.nested]

    def exercises(self, nested: bool = False) -> list[Series]:
        """The longest done first. With `nested`, pieces of other activities count too."""
        found: list[Series] = []
        for one in self.activities if nested else self.main:
            if same := next((own for own in found if _belongs(one, own)), None):
                same.bouts.append(one)
            else:
                found.append(Series([one]))
        return sorted(found, key=lambda own: -own.duration)

    def sentences(self) -> list[str]:
        """One for each exercise, and never none."""
        return [exercise.sentence() for exercise in self.exercises()] or [NOTHING]

    def postures(self, found: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """What is left of the summary's postures between the named activities."""
        named, kept = [one for one in self.main if one.name], []
        for posture in found:
            if posture["name"] in _MEASURED_POSTURES:
                continue
            span = posture["start"], posture["end"]
            cuts = [(a.start, a.end) for a in named if overlap(span, (a.start, a.end)) > 0]
            if 2 * sum(overlap(span, cut) for cut in cuts) > span[1] - span[0]:
                continue  # The rest of it is no surer than the part that was overruled.
            start = span[0]
            for end, resumed in [*cuts, (span[1], span[1])]:
                if not cuts or end - start >= _SHORTEST_POSTURE:
                    kept.append({**posture, "start": start, "end": end})
                start = max(start, resumed)
        return kept

    def confirms(self, movement: str, start: float, end: float) -> bool:
        """Whether a built-in movement of this name was measured then."""
        name = _ACTIVITY_OF.get(movement, movement)
        shared = sum(
            max(overlap((start, end), (one.start, one.end)), 0)
            for one in self.activities
            if one.name == name
        )
        return 2 * shared > end - start


def name_of(activity: Activity) -> str:
    return activity.name or f"repeated {words(activity.angle or '')}"


def _times(bouts: Sequence[Activity]) -> str:
    """Of holds, or of a test that is timed."""

    def time(bout: Activity) -> str:
        side = f" on the {bout.side}" if bout.side else ""
        return f"{'at least ' * bout.cut_off}{length_of_time(bout.duration)}{side}"

    if len(bouts) <= 2:
        return " and ".join(map(time, bouts))
    return f"{len(bouts)} times, the longest {time(max(bouts, key=lambda bout: bout.duration))}"


def _belongs(one: Activity, exercise: Series) -> bool:
    first = exercise.bouts[0]
    if one.name or first.name:
        return (one.name, one.unit) == (first.name, first.unit)
    return one.angle == first.angle and _alike(Series([one]).repetitions, exercise.repetitions)


def _alike(a: Sequence[Repetition], b: Sequence[Repetition]) -> bool:
    """Whether one mean can stand for both: the same sides go about as far, in the same way."""
    first, second = (({r.side for r in own}, any(r.depth for r in own)) for own in (a, b))
    peaks, ranges = (
        abs(fmean(getattr(r, key) for r in a) - fmean(getattr(r, key) for r in b))
        for key in ("peak", "range")
    )
    return first == second and max(peaks, ranges) <= _SAME_MOVEMENT
