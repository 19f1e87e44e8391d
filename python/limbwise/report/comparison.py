"""The page of a comparison. Its clock runs through the aligned cycle of each movement in turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from limbwise.body.angles import BASIC_ANGLES
from limbwise.body.interpolation import status_at, values_at
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.skeleton import body_status, side_and_kind
from limbwise.measures.comparing import text
from limbwise.measures.comparing.recording import ANGLES
from limbwise.measures.comparing.results import Aligned, Change, MovementChange
from limbwise.report import curves, figure
from limbwise.report.page import write_page
from limbwise.support.arrays import Floats
from limbwise.support.formatting import words

_TEMPLATE = Path(__file__).parent / "templates" / "comparison.html"
_PAUSE = 0.3  # seconds between two movements
_HEADLINES = 4
_MIN_RANGE = 15  # degrees; an angle that moves less gets a chart only if it changed
_MAX_CHARTS = 8
_CHANGED, _UNJUDGED = 3000, 1000  # ranks, above any sum of degrees
_SPACE = "\N{NO-BREAK SPACE}"
_COLOURS = ("before", "after")


class _Card(NamedTuple):
    title: str
    change: Change
    unit: str
    decimals: int
    time: float | None = None
    inferred: bool = False


@dataclass(frozen=True)
class _Section:
    movement: MovementChange
    #: The page's time at each point of the aligned cycle.
    clock: Floats

    def moment(self, angle: str, figure_name: str) -> float:
        """When the figure shows best."""
        before, after = self.movement.before.angles[angle], self.movement.after.angles[angle]
        both = before + after
        rest = both[np.isnan(both).argmin()]
        showing = {
            "peak": both,
            "lowest": -both,
            "range": abs(both - rest),
            "mean": abs(after - before),
        }
        curve = showing[figure_name]
        return float(self.clock[np.nan_to_num(curve, nan=-np.inf).argmax()])


def _parts(movements: Sequence[MovementChange]) -> list[_Section]:
    parts, start = [], 0.0
    for movement in movements:
        points = movement.before.times.shape[1]
        spans = [np.ptp(side.times, axis=1).mean() for side in (movement.before, movement.after)]
        seconds = min(float(np.mean(spans)), points / 3)  # without long absences
        parts.append(_Section(movement, start + np.linspace(0, max(seconds, 0.01), points)))
        start = parts[-1].clock[-1] + _PAUSE
    return parts


def _joined(pieces: Sequence[Floats]) -> Floats:
    """With a row of NaN between two movements."""
    return np.concatenate([np.r_[piece, np.nan] for piece in pieces])[:-1]


def _replayed(motion: Motion, sides: Sequence[Aligned], clock: Floats) -> Motion:
    """The typical cycles on the page's clock. Between two, the first one's last pose is held."""
    typical = [side.times[side.typical] for side in sides]
    times = np.concatenate([np.r_[own, own[-1]] for own in typical])[:-1]
    body = values_at(motion.times, motion.body(), times)
    status = status_at(motion.times, body_status(motion), times) * ~np.isnan(body[..., 0])
    return Motion(body, JOINTS, clock, status=status, camera=motion.camera)


def _curve(label: str, sides: Sequence[Aligned], angle: str) -> curves.Curve:
    values = _joined([side.angles[angle] for side in sides])
    seen = _joined([side.seen[angle] for side in sides]) >= 0.5
    status = np.select([np.isnan(values), seen], [Status.MISSING, Status.SEEN], Status.INFERRED)
    margins = _joined([side.margins[angle] for side in sides])
    return curves.Curve(label, label, values, margins, status.astype(np.uint8))


def _matters(movement: MovementChange, name: str) -> bool:
    """Pelvis, valgus and hip rotation stay in the table, unless they changed."""
    is_basic = name in BASIC_ANGLES or name.endswith("shoulder_rotation")
    return is_basic or movement.angles[name].verdict == "changed"


def _charted(movements: Sequence[MovementChange]) -> list[str]:
    """Both sides of each kind of angle that changed or moves much, the widest range first."""
    sizes: dict[str, float] = {}
    changed = set()
    for movement in movements:
        for name, angle in movement.angles.items():
            if angle.range and _matters(movement, name):
                kind = side_and_kind(name)[1]
                sizes[kind] = max(sizes.get(kind, 0), angle.range.before, angle.range.after)
                if angle.verdict == "changed":
                    changed.add(kind)
    ranked = sorted(sizes, key=lambda kind: (kind not in changed, -sizes[kind]))
    kinds = [
        kind
        for place, kind in enumerate(ranked)
        if kind in changed or not place or (sizes[kind] >= _MIN_RANGE and 2 * place < _MAX_CHARTS)
    ]
    kinds.sort(key=lambda kind: -sizes[kind])
    return [name for kind in kinds for name in ANGLES if side_and_kind(name)[1] == kind]


def _angle_headlines(parts: Sequence[_Section]) -> Iterator[tuple[float, _Card]]:
    """Changes, then large differences that could not be judged, then the angles that move most."""
    for part in parts:
        for name, angle in part.movement.angles.items():
            figures = angle.figures()
            sizes = {key: abs(c.difference) + 5 * (key == "peak") for key, c in figures.items()}
            large = [k for k in text.unjudged(angle) if abs(figures[k].difference) >= _MIN_RANGE]
            if changed := [key for key in figures if figures[key].exceeds]:
                key = max(changed, key=sizes.__getitem__)
                rank = _CHANGED - 500 * angle.inferred + abs(figures[key].difference)
            elif not (angle.range and _matters(part.movement, name)):
                continue
            elif large:
                key = max(large, key=sizes.__getitem__)
                rank = _UNJUDGED + sizes[key]
            else:
                key, rank = "range", angle.range.before + angle.range.after
                rank -= 1000 * (angle.range.margin is None)
            title = f"{words(name)}, {key}" + f" ({part.movement.name})" * (len(parts) > 1)
            yield rank, _Card(title, figures[key], "°", 0, part.moment(name, key), angle.inferred)


def _headlines(parts: Sequence[_Section], measures: Mapping[str, Change]) -> list[_Card]:
    """A pace or a length that changed comes first, but leaves room for angles."""
    numbers = text.changed_numbers([part.movement for part in parts], measures)
    cards = [_Card(label, change, _SPACE + unit, digits) for label, change, unit, digits in numbers]
    angles = [card for _, card in sorted(_angle_headlines(parts), key=lambda pair: -pair[0])]
    return (cards[: _HEADLINES // 2] + angles)[:_HEADLINES]


def _unaligned(before: Motion, after: Motion) -> dict[str, Any]:
    """Each from its start, at its own pace."""
    start, seconds = before.times[0], min(before.duration, after.duration)
    playing = after.times[0], after.times[0] + seconds
    beside = figure.Companion(after, "After", (start, start + seconds), playing)
    times = before.times[:: curves.stride_of(before.times)]
    scene = figure.scene(before, "Before", [beside], colours=_COLOURS)
    return {"times": times, "opening": start + seconds / 2, "figure": scene, "charts": []}


def write_comparison(
    path: Path,
    motions: tuple[Motion, Motion],
    names: tuple[str, str],
    movements: Sequence[MovementChange],
    measures: Mapping[str, Change],
    notes: Sequence[str],
) -> None:
    parts, titles = _parts(movements), []
    headlines = _headlines(parts, measures)
    if parts:
        clock = np.concatenate([np.r_[p.clock, p.clock[-1] + _PAUSE / 2] for p in parts])[:-1]
        sides = [m.before for m in movements], [m.after for m in movements]
        before, after = (_replayed(*pair, clock) for pair in zip(motions, sides, strict=True))
        stride, whole, charts = curves.stride_of(clock), (clock[0], clock[-1]), []
        for name in _charted(movements):
            pair = [_curve(label, own, name) for label, own in zip(_COLOURS, sides, strict=True)]
            if chart := curves.chart(pair, stride):
                titles.append(name)
                charts.append(chart)
        data = {
            "times": clock[::stride],
            "opening": next((card.time for card in headlines if card.time is not None), None),
            "figure": figure.scene(
                before, "Before", [figure.Companion(after, "After", whole, whole)], colours=_COLOURS
            ),
            "charts": charts,
        }
    else:
        data = _unaligned(*motions)
    context = {"names": names, "parts": parts, "headlines": headlines, "titles": titles}
    wording = {"numbers": text.numbers(movements, measures), "notes": notes, "text": text}
    wording["findings"] = text.findings(movements, measures)
    write_page(path, _TEMPLATE, data, context | wording)
