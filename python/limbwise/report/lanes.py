"""The report's timeline: its lanes, and their HTML. `scripts/lanes.js` moves them."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup, escape

from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.measures.activities import Activity, Part
from limbwise.measures.results import Jump, Measures
from limbwise.report.account import Account, Series, name_of
from limbwise.report.cautions import LIMB_JOINTS
from limbwise.report.wording import phases_of
from limbwise.support.formatting import (
    centimetres,
    degrees,
    length_of_time,
    metres,
    percent,
    seconds,
    words,
)

_MIN_CONFIDENCE = 0.6  # a model's probability
_MAX_VIEW_BARS = 1500
_VIEWS = (("all limbs seen", "seen"), ("partly hidden", "inferred"), ("out of view", "absent"))


class Bar(NamedTuple):
    start: float
    end: float
    #: Written on it, where there is room.
    label: str
    #: Shown while the cursor is in it.
    detail: str
    #: Classes in `styles/timelines.css`.
    look: str
    unsure: bool = False


def lanes(motion: Motion, summary: Mapping[str, Any], account: Account) -> dict[str, list[Bar]]:
    """By title. Those with nothing in them are left out."""
    postures = account.postures(summary["postures"])
    rows = {
        "Activity": sorted(
            [_activity(one) for one in account.main if one.name]
            + [_judged(one, one["score"], posture_look(one["name"])) for one in postures]
        ),
        "Test": _tests(account.measures),
        "Repetition": _parts(account.main),
        "Step": _steps(account.measures),
        "Rise or jump": _parts(
            a for a in account.activities if a.nested and a.unit != "repetition"
        ),
        "Gesture": [_judged(e, e["confidence"], "gesture") for e in summary["gestures"] or []],
        "Match": [
            Bar(m["start"], m["end"], m["name"], m["name"], "other")
            for m in (summary["matches"] if summary["library"] else [])
        ],
        "View": _views(motion),
    }
    return {title: bars for title, bars in rows.items() if bars}


def posture_look(name: str) -> str:
    return "unnamed" if name == "other" else name


def _judged(found: Mapping[str, Any], chance: float, look: str) -> Bar:
    detail = f"{found['name']}, confidence {percent(chance)}"
    return Bar(found["start"], found["end"], found["name"], detail, look, chance < _MIN_CONFIDENCE)


def _activity(one: Activity) -> Bar:
    return Bar(one.start, one.end, name_of(one), Series([one]).sentence(), "done", one.inferred)


def _tests(measures: Measures) -> list[Bar]:
    return sorted(
        Bar(phase.start, phase.end, phase.name, f"{test.name}: {phase.name}", "both", test.inferred)
        for test in measures.tests
        for phase in phases_of(test)
    )


def _parts(activities: Iterable[Activity]) -> list[Bar]:
    return [
        Bar(
            *part.span,
            str(count),
            f"{one.unit} {count} of {one.count}, {_detail(part, one.angle or '')}",
            (part.repetition and part.repetition.side) or "both",
            part.inferred,
        )
        for one in activities
        for count, part in enumerate(one.parts, start=1)
    ]


def _detail(part: Part, angle: str) -> str:
    if isinstance(part.event, Jump):
        return f"{centimetres(part.event.height)} high"
    if r := part.repetition:
        ends = f"{degrees(r.least.angle)} to {degrees(r.most.angle)}"
        return f"{r.side or ''} {words(angle)} {ends}".strip()
    return f"up in {seconds(part.span[1] - part.span[0], 2)}"


def _steps(measures: Measures) -> list[Bar]:
    """A bar lasts while the foot is in the air."""
    return [
        Bar(
            walk.start if step.toe_off is None else step.toe_off,
            step.heel_strike,
            step.side[0].upper(),
            f"{step.side} foot swings{f', {metres(step.length)}' if step.length else ''}",
            step.side,
            step.inferred,
        )
        for walk in measures.walks
        for step in walk.steps
    ]


def _views(motion: Motion) -> list[Bar]:
    """Empty if everything was seen throughout. Joints that the motion never has do not count."""
    status = body_status(motion)[:, LIMB_JOINTS]
    status = status[:, (status != Status.MISSING).any(axis=0)]
    views = (status != Status.SEEN).any(axis=1).astype(int) + (status == Status.MISSING).all(axis=1)
    if not views.any() or not status.size:
        return []
    # Where the view flickers, a stretch of frames counts as the worst of them.
    changes = np.count_nonzero(np.diff(views))
    firsts = np.arange(
        0, len(views), 1 if changes < _MAX_VIEW_BARS else len(views) // _MAX_VIEW_BARS
    )
    views = np.maximum.reduceat(views, firsts)
    edges = [*np.flatnonzero(np.diff(views, prepend=-1)), len(views)]
    times = [*motion.times[firsts].tolist(), float(motion.times[-1])]
    return [
        Bar(times[first], times[end], text, text, look)
        for first, end in pairwise(edges)
        for text, look in [_VIEWS[views[first]]]
    ]


def _bar(bar: Bar, first: float, length: float) -> str:
    left, width = 100 * (bar.start - first) / length, 100 * (bar.end - bar.start) / length
    look = bar.look + " unsure" * bar.unsure + " thin" * (width < 1)
    return (
        f'<i class="{look}" data-start="{bar.start:.3f}" data-end="{bar.end:.3f}"'
        f' style="left:{left:.5f}%;width:{width:.5f}%" title="{escape(bar.detail)}">'
        f"<span>{escape(bar.label)}</span></i>\n"
    )


def timeline(
    lanes: Mapping[str, list[Bar]], postures: Mapping[str, float], first: float, length: float
) -> Markup:
    """`postures` are the seconds spent in each. The recording lasts `length` from `first`."""
    if not lanes:
        return Markup()
    rows = "".join(
        f'<div class="lane"><h3>{title}<output aria-live="off"></output></h3><div>'
        f'<div class="bars">{"".join(_bar(bar, first, length or 0.01) for bar in bars)}</div>'
        "</div></div>"
        for title, bars in lanes.items()
    )
    keys = {posture_look(name): f"{name} {length_of_time(s)}" for name, s in postures.items()}
    if "View" in lanes:
        keys["inferred"] = "partly hidden"
    if any(bar.unsure for bars in lanes.values() for bar in bars):
        keys["unsure"] = "unsure or inferred"
    legend = " ".join(
        f'<span><i class="key band {k}"></i>{text}</span>' for k, text in keys.items()
    )
    return Markup(
        f'<div class="timeline"><div class="track">{rows}<div class="axis"></div>'
        f'<div class="needle"></div></div></div><p class="help legend">{legend}</p>'
    )
