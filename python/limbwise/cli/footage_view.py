"""Which of a result's views a video is, so that the right camera draws over it."""

import json
from contextlib import suppress
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis.result_folder import MOTION, SUMMARY
from limbwise.analysis.view_summary import UNMATCHED


def _joined_beside(motion: Path) -> list[tuple[str, float | None]]:
    """The name and the given rate of each view of a result's motion, if it is one."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        if motion.name == MOTION:
            views = json.loads(motion.with_name(SUMMARY).read_bytes())["views"]
            joined = [one for one in views if one["standing"] != UNMATCHED]
            return [(str(one["input"]), one["settings"]["fps"]) for one in joined]
    return []


def view_shown_by(footage: Path, motion: Path, view: int | None, fps: float | None) -> int | None:
    """Which view of a saved motion a video is, from 1: `view`, or else the one of its name."""
    if not (joined := _joined_beside(motion)):
        return view
    names = [name for name, _ in joined]
    named = names.index(footage.name) + 1 if footage.name in names else None
    if (view := named if view is None else view) is None or not 1 <= view <= len(names):
        numbered = ", ".join(f"{number} {name}" for number, name in enumerate(names, start=1))
        raise InputError(f"say which view {footage} is with --footage-view: {numbered}")
    if named not in (None, view):
        raise InputError(f"{footage.name} is view {named}, not {view}")
    if (rate := joined[view - 1][1]) not in (None, fps):
        raise InputError(f"{footage.name} was analysed with --fps {rate}; give the same here")
    return view
