"""The matched movements, as figures that play beside the person."""

from contextlib import suppress
from functools import cache

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.report.figure import Companion
from limbwise.search.library import Library
from limbwise.search.movements import Movement, prototypes
from limbwise.search.queries import Match

_SLACK = 0.1  # seconds kept to each side of what is played


def companions(movements: list[Movement], library: Library | None) -> list[Companion]:
    """Of a user's own motions, only the stretches that match are taken."""
    entry = cache(library.motion) if library is not None else None
    found: list[Companion] = []
    for piece in (piece for movement in movements for piece in movement.pieces):
        if (match := piece.nearest) is None:
            continue
        with suppress(InputError):  # Someone has removed the entry since it was found.
            if entry is None:
                motion = _prototype(match)
            else:
                motion = entry(match.name).between(match.start - _SLACK, match.end + _SLACK)
            origin = 0 if entry else float(motion.times[0])
            label = f"Typical: {match.name}"
            if entry:
                label = f"Match: {match.name}{', mirrored' if match.mirrored else ''}"
            # Where two overlap, the earlier plays to its end, as on the timeline.
            start = max(piece.start, found[-1].during[1]) if found else piece.start
            skipped = (start - piece.start) / max(piece.end - piece.start, 1e-9)
            playing = (
                origin + match.start + skipped * (match.end - match.start),
                origin + match.end,
            )
            found.append(Companion(motion, label, (start, piece.end), playing, match.mirrored))
    return found


def _prototype(match: Match) -> Motion:
    """Styles of one movement share a name, and differ in length."""
    styles = [motion for name, motion in prototypes() if name == match.name]
    return min(styles, key=lambda motion: abs(motion.duration - match.end))
