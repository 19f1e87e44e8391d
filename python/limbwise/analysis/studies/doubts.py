"""Reasons to look at a recording's report before using its numbers."""

from collections.abc import Iterator, Mapping
from statistics import median
from typing import Any

import numpy as np

from limbwise.body.ranges import WIDE_MARGIN
from limbwise.body.skeleton import side_and_kind
from limbwise.formats.mocap import UNIT_DOUBT
from limbwise.measures.comparing.recording import ANGLES, Recording
from limbwise.report.account import NOTHING, Account, Series
from limbwise.support.formatting import counted, words

_STANDINGS = {
    "too close": "was filmed almost in line with another view",
    "moved": "counts only for a part, since a camera was moved",
    "unsteady": "is left out, since its camera moves",
    "unmatched": "does not show this person",
}


def _about_lead(recording: Recording, main: Series, angle: str) -> Iterator[str]:
    """Seen from the side, one limb is always hidden, and the other will do."""
    columns = [i for i, name in enumerate(ANGLES) if side_and_kind(name)[1] == angle]
    rows = np.r_[*(recording.signals.rows(one.start, one.end) for one in main.repetitions)]
    margins = [one.margin for one in main.repetitions if one.margin is not None]
    if recording.seen[rows][:, columns].any(axis=1).mean() < 0.5:
        yield f"{main.title}: the {words(angle)} was mostly hidden, and is inferred."
    elif margins and median(margins) > 2 * WIDE_MARGIN:
        yield f"{main.title}: the {words(angle)} is unsure by {median(margins):.0f}°."


def doubts_about(
    recording: Recording, summary: Mapping[str, Any], account: Account
) -> Iterator[str]:
    measures = account.measures
    if measures.why_none or not (account.main or measures.tests):
        yield measures.why_none or f"{NOTHING}."
    for main in account.exercises()[:1]:
        if main.bouts[0].name is None:
            yield "The movement is no exercise that is known for sure. State it, if it is one."
        if main.repetitions and (angle := main.bouts[0].angle):
            yield from _about_lead(recording, main, angle)
    yield from (note for note in summary["notes"] if note.startswith(UNIT_DOUBT))
    if cuts := len(recording.motion.cuts):
        yield f"The video has {counted(cuts, 'cut')}."
    for view in summary["views"]:
        if fault := _STANDINGS.get(view["standing"]):
            yield f"{view['input']} {fault}."
