"""The height that a result was lifted with, for those of its files that do not note it."""

import json
from contextlib import suppress
from pathlib import Path

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.body.rescaling import noted_height
from limbwise.body.skeleton import is_lifted
from limbwise.formats.kinds import RESULT_MOTION, is_result
from limbwise.formats.npz import read_npz


def with_result_height(motion: Motion, path: Path) -> Motion:
    """`motion`, which was read from `path`, with whatever the files beside it say of its height."""
    if noted_height(motion) or not is_lifted(motion):
        return motion
    if path.name not in (RESULT_MOTION, "joints.csv") or not is_result(path.parent):
        return motion
    with suppress(InputError, OSError, ValueError, LookupError, TypeError, RecursionError):
        saved = motion if path.name == RESULT_MOTION else read_npz(path.with_name(RESULT_MOTION))
        return motion._with(lifted_height=noted_height(saved) or _in_summary(saved, path.parent))
    return motion


def _in_summary(saved: Motion, folder: Path) -> float | None:
    summary = json.loads((folder / "summary.json").read_bytes())
    # With no person the input was a motion, for which older releases recorded an ignored height.
    if not (saved.camera and summary["person"] and summary["frames"] == len(saved)):
        return None
    is_its_own = summary["camera"]["focal"] == round(saved.camera.focal, 1)
    return float(summary["settings"]["lift"]["height"]) if is_its_own else None
