"""A comparison in words, for the console and the page."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from limbwise.measures.comparing.numbers import NUMBERS, SCORE_DECIMALS
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.results import (
    FIGURES,
    AngleChange,
    Change,
    MovementChange,
    ScoreChange,
)
from limbwise.support.formatting import (
    against_margin,
    capitalised,
    counted,
    in_words,
    listing,
    number,
    typed,
    words,
)

NOT_THE_SAME = "These recordings do not show the same movement, so nothing was compared."
_KEY = "Differences are after minus before. * is beyond its margin; with no margin, not judged."
CLOSE_LIKENESS, _MOSTLY_COMPARED = 0.8, 0.7
SAME_VIEW = 15  # degrees
_NARROWER = 0.1  # the least share of a margin that is worth telling
ADVICE = (
    "To see smaller changes, film from the same place each time, with the camera still and the"
    " person facing the same way."
)
LABELS = {"sit_to_stand_time": "time to rise"}
_DURATIONS = {
    "repetition": "time per repetition",
    "stride": "time per stride",
    "whole": "time in motion",
}


def unjudged(angle: AngleChange) -> list[str]:
    """The figures that have no margin, as an inferred peak has none."""
    return [name for name, change in angle.figures().items() if change.exceeds is None]


def judgement(change: Change) -> str:
    return {True: "changed", False: "no clear change", None: "not judged"}[change.exceeds]


def conclusion(movement: MovementChange) -> str:
    """An angle counts as unchanged only if all of its figures were judged."""
    seen = [angle for angle in movement.angles.values() if angle.figures()]
    changed = sum(angle.verdict == "changed" for angle in seen)
    open_ = sum(angle.verdict != "changed" and bool(unjudged(angle)) for angle in seen)
    if not (judged := len(seen) - open_):
        return "No angle could be judged in full."
    margins = "their margins" if changed > 1 else "its margin"
    told = f"{changed} of {counted(judged, 'angle')} changed by more than {margins}"
    if not changed:
        told = (
            f"{f'Of {judged} judged, no' if open_ else 'No'} angle changed by more than {margins}"
        )
    return told + f"; {open_} more could not be judged in full" * bool(open_) + "."


def _change_in_words(label: str, change: Change, unit: str, decimals: int) -> str:
    share = f"{abs(change.difference / change.before):.0%} " if change.before else ""
    shorter, longer = ("shorter", "longer") if unit == "s" else ("less", "more")
    way = longer if change.difference > 0 else shorter
    both = f"{number(change.before, decimals)} to {number(change.after, decimals)}"
    return f"{capitalised(label)} is {share}{way}, from {both}\N{NO-BREAK SPACE}{unit}"


def _score_in_words(test: str, score: ScoreChange) -> str:
    decimals = SCORE_DECIMALS.get(score.unit, 0)
    unit = score.unit if score.unit == "°" else f"\N{NO-BREAK SPACE}{score.unit}"
    before, after = (number(value, decimals, unit) for value in (score.before, score.after))
    why = ", as a recording cuts it off" * score.cut_off
    return f"{capitalised(test)}: {before} before, {after} after; {judgement(score)}{why}"


def changed_numbers(
    movements: Sequence[MovementChange], measures: Mapping[str, Change]
) -> list[tuple[str, Change, str, int]]:
    """Those of `numbers` that changed, by the largest share first."""
    changed = [row for row in numbers(movements, measures) if row[1].exceeds]
    return sorted(changed, key=lambda row: -abs(row[1].difference) / (abs(row[1].before) or 1))


def findings(movements: Sequence[MovementChange], measures: Mapping[str, Change]) -> list[str]:
    """The sentences that a comparison leads with: every test's score, and what else changed."""
    scores = [_score_in_words(n, c) for n, c in measures.items() if isinstance(c, ScoreChange)]
    changed = changed_numbers(movements, measures)
    return scores + [_change_in_words(*r) for r in changed if not isinstance(r[1], ScoreChange)]


def extent(movement: MovementChange) -> str:
    """What was compared."""
    before, after = movement.before.times, movement.after.times
    if movement.cycle == "whole":
        spans = (f"{times[0, 0]:.1f} to {times[0, -1]:.1f}" for times in (before, after))
        return "angles from seconds {} of the first recording and {} of the second".format(*spans)
    return f"{counted(len(before), movement.cycle)} before, {len(after)} after"


def verdict(angle: AngleChange) -> str:
    if len(angle.unseen) == 1:
        return f"not seen ({angle.unseen[0]})"
    if angle.verdict != "changed" and 0 < len(open_ := unjudged(angle)) < len(FIGURES):
        return f"{listing(open_)} not judged"
    return angle.verdict


def _angle_notes(movements: Sequence[MovementChange]) -> list[str]:
    angles = [entry for movement in movements for entry in movement.angles.items()]
    notes = []
    if unseen := dict.fromkeys(name for name, angle in angles if angle.unseen):
        notes.append(f"Out of view or hidden too often to compare: {in_words(unseen)}.")
    joints = dict.fromkeys(
        name.rpartition("_")[0] for name, angle in angles if angle.between_planes
    )
    if joints:
        notes.append(
            "Flexion and abduction are hard to tell apart here, so their margins are wide: "
            f"{in_words(joints)}. The limb is raised high, between forwards and sideways."
        )
    return notes


def _viewpoint_note(movement: MovementChange) -> str:
    if not (shared := movement.shared_error):
        return f"It is not known whether the viewpoint is the same. {ADVICE}"
    same, narrower = shared.view <= SAME_VIEW, 1 - (1 - shared.correlation) ** 0.5
    seen = f"Filmed from {'the same viewpoint' if same else 'different viewpoints'}"
    seen += f" ({shared.view:.0f}° apart)"
    if narrower >= _NARROWER:
        told = (
            f"{seen}, {'so' if same else 'but'} part of the camera's error repeats and cancels. The"
            f" angles' margins allow for {narrower:.0%} less of that error, which holds only if"
            " both show the same person."
        )
    elif same:
        told = f"{seen}, but posture or build differ too much for the camera's error to cancel."
    else:
        told = f"{seen}, so the margins allow for the camera's error twice."
    return told if same else f"{told} {ADVICE}"


def _viewpoint_notes(movements: Sequence[MovementChange]) -> list[str]:
    notes = [_viewpoint_note(movement) for movement in movements]
    if len(set(notes)) == 1:
        return notes[:1]
    return [f"{capitalised(m.name)}: {note}" for m, note in zip(movements, notes, strict=True)]


def notes_on(
    before: Recording,
    after: Recording,
    movements: tuple[MovementChange, ...],
    shares: list[float],
    capture_margin: float,
) -> list[str]:
    both = {"before": before, "after": after}
    notes = _angle_notes(movements)
    if any(movement.likeness < CLOSE_LIKENESS for movement in movements):
        notes.insert(0, "The two are only loosely alike. Check that they are the same exercise.")
    for name, share in zip(both, shares, strict=True):
        if share < _MOSTLY_COMPARED:
            notes.append(
                f"Only {share:.0%} of the moving in the recording {name} was compared; the rest"
                " has no counterpart in the other."
            )
    if all(r.motion.link_spreads is not None and not r.mirrored for r in both.values()):
        notes += _viewpoint_notes(movements)
    if captured := [name for name, recording in both.items() if recording.captured]:
        notes.append(
            f"Captured motion ({' and '.join(captured)}) states no uncertainty, so its angles are"
            f" taken to be right within {capture_margin:g}°."
        )
    for name, recording in both.items():
        if np.isnan(recording.margins).all():
            notes.append(
                f"The recording {name} comes from one camera but holds no uncertainty of its"
                " angles, so they are not judged. An export loses it; motion.npz keeps it."
            )
    if any(len(m.before.times) == len(m.after.times) == 1 for m in movements):
        notes.append(
            "A movement that is done once shows nothing of how much the person varies from try to"
            " try. Its margins cover only the measurement."
        )
    return notes


def numbers(
    movements: Sequence[MovementChange], measures: Mapping[str, Change]
) -> list[tuple[str, Change, str, int]]:
    """The label, change, unit and decimals of each number that is no angle."""
    rows = []
    # Beside a test's own time, a second one for the same movement would only confuse.
    is_timed = any(isinstance(c, ScoreChange) and c.unit == "s" for c in measures.values())
    for movement in movements:
        if movement.duration and not (is_timed and movement.cycle == "whole"):
            owner = f"{movement.name}: " if len(movements) > 1 else ""
            rows.append((owner + _DURATIONS[movement.cycle], movement.duration, "s", 2))
    for name, change in measures.items():
        unit, decimals = "", 0
        if isinstance(change, ScoreChange):
            unit, decimals = change.unit, SCORE_DECIMALS.get(change.unit, 0)
        elif name in NUMBERS:
            unit, decimals = NUMBERS[name].unit, NUMBERS[name].decimals
        rows.append((LABELS.get(name, words(name)), change, unit, decimals))
    return rows


def difference(change: Change, decimals: int = 0) -> tuple[str, str]:
    """With its sign, and its margin."""
    return against_margin(change.before, change.after, change.margin, decimals)


def _difference(change: Change, decimals: int = 0) -> str:
    return typed(" ".join(difference(change, decimals))).strip() + ("*" if change.exceeds else " ")


def _table(movement: MovementChange) -> Iterator[str]:
    headings = "".join(f"{name + ' ':>13}" for name in FIGURES)
    width = max([25, *(len(words(name)) + 1 for name in movement.angles)])
    yield f"  {'degrees':<{width}}{'peak went':^11}{headings}"
    for name, angle in movement.angles.items():
        peak = f"{angle.peak.before:z4.0f} to {angle.peak.after:z.0f}" if angle.peak else ""
        cells = "".join(f" {_difference(change):>12}" for change in angle.figures().values())
        remarks = [verdict(angle)] * (verdict(angle) != "no clear change")
        remarks += ["partly inferred"] * angle.inferred
        yield f"  {words(name):<{width}}{peak:<11}{cells:<52} {', '.join(remarks)}".rstrip()


def lines(
    movements: Sequence[MovementChange], measures: Mapping[str, Change], notes: Sequence[str]
) -> Iterator[str]:
    yield from (f"{typed(finding)}." for finding in findings(movements, measures))
    for movement in movements:
        yield f"{capitalised(movement.name)}: {extent(movement)}. {conclusion(movement)}"
        yield from _table(movement)
        yield ""
    for label, change, unit, decimals in numbers(movements, measures):
        both = f"{change.before:.{decimals}f} to {change.after:.{decimals}f} {unit}"
        yield f"  {label:<25} {both:<22}{_difference(change, decimals)}".rstrip()
    yield _KEY if movements else NOT_THE_SAME
    yield from notes
