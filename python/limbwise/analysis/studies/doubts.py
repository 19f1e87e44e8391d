"""Reasons to look at a recording's report before using its numbers."""

from collections.abc import Iterator, Mapping
from statistics import median
from typing import Any

from limbwise.body.motion import Motion
from limbwise.body.ranges import WIDE_MARGIN
from limbwise.report.account import NOTHING, Account
from limbwise.support.formatting import counted, words

_STANDINGS = {
    "too close": "was filmed almost in line with another view",
    "moved": "counts only for a part, since a camera was moved",
    "unsteady": "is left out, since its camera moves",
    "unmatched": "does not show this person",
}


def doubts_about(motion: Motion, summary: Mapping[str, Any], account: Account) -> Iterator[str]:
    measures = account.measures
    if measures.why_none or not (account.main or measures.tests):
        yield measures.why_none or f"{NOTHING}."
    for main in account.exercises()[:1]:
        first, parts = main.bouts[0], main.parts or main.bouts
        margins = [one.margin for one in main.repetitions if one.margin is not None]
        if first.name is None:
            yield "The movement is no exercise that is known for sure. State it, if it is one."
        # Seen from the side, every walk hides a leg at times.
        if first.unit != "step" and 2 * sum(part.inferred for part in parts) > len(parts):
            yield f"{main.title}: mostly measured on joints that were hidden and inferred."
        elif margins and median(margins) > WIDE_MARGIN:
            angle = words(first.angle or "")
            yield f"{main.title}: the {angle} is unsure by {median(margins):.0f}°."
    if len(motion.cuts):
        yield f"The video has {counted(len(motion.cuts), 'cut')}."
    for view in summary["views"]:
        if fault := _STANDINGS.get(view["standing"]):
            yield f"{view['input']} {fault}."
