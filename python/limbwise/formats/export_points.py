"""What every export does to a motion first: agreeing on gaps, and making names and sizes fit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.formats.export_metadata import CONTACT_JOINTS, joint_spelt
from limbwise.support.arrays import Floats

#: Metres from the origin up to which single precision holds a millimetre.
FLOAT32_RANGE = 4000
_LONGEST_NAME = 56  # bytes; with a number added, Blender's 63 still hold it
_OFF_ORIGIN = 1e-5


def known_from(motion: Motion, least: Status) -> Motion:
    """A position is all NaN and `MISSING` if any of it is NaN, or its status is under `least`."""
    x, y, z = motion.positions.transpose(2, 0, 1)
    status = motion.status
    missing = np.isnan(x) | np.isnan(y) | np.isnan(z) | (status < least)
    positions, margins = motion.positions, motion.margins
    if missing.any():
        positions = positions.copy()
        positions[missing] = np.nan
        margins = None if margins is None else np.where(missing, np.nan, margins)
    motion = motion._with(positions=positions, status=status * ~missing, margins=margins)
    return without_unknown_contacts(motion)


def are_feet_known(motion: Motion) -> NDArray[np.bool_]:
    """In the shape of `Motion.contacts`."""
    return body_status(motion)[:, [*map(JOINTS.index, CONTACT_JOINTS)]] > Status.MISSING


def without_unknown_contacts(motion: Motion) -> Motion:
    """A foot that is missing is not planted."""
    if motion.contacts is None:
        return motion
    return motion._with(contacts=motion.contacts & are_feet_known(motion))


def _identity(name: str) -> str:
    """Readers pass over case, and in a joint's name over punctuation."""
    return joint_spelt(name) or name.casefold()


def plain_names(names: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Short words that no reader confuses with each other, or with those `taken`.

    The names in `JOINTS` stay as they are, and no other becomes one of them.
    """
    used = {*map(_identity, taken), *(name for name in names if name in JOINTS)}
    numbers: Counter[str] = Counter()
    plain = []
    for name in names:
        stem = re.sub(r"[^\w.\-]+", "_", name).lstrip(".-")
        word = stem = stem.encode()[:_LONGEST_NAME].decode(errors="ignore") or "point"
        while name not in JOINTS and (word in JOINTS or _identity(word) in used):
            numbers[stem] += 1
            word = f"{stem}_{numbers[stem] + 1}"
        used.add(_identity(word))
        plain.append(word)
    return plain


def require_within(motion: Motion, metres: float) -> None:
    values = motion.positions.reshape(-1)
    farthest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if farthest > metres:
        raise InputError(
            f"a joint is {farthest:.3g} m from the origin, and this format holds a millimetre only"
            f" within {metres:g} m"
        )


def marker_positions(motion: Motion) -> Floats:
    """Many programs take a marker at 0, 0, 0 for a missing one, so none is left exactly there."""
    positions = motion.positions
    frames, joints = np.nonzero(np.abs(positions[..., 1]) < _OFF_ORIGIN)
    at_origin = (np.abs(positions[frames, joints]) < _OFF_ORIGIN).all(axis=-1)
    if at_origin.any():
        positions = positions.copy()
        positions[frames[at_origin], joints[at_origin], 1] = _OFF_ORIGIN
    return positions
