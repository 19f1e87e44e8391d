"""Even frame rates, for the formats that know no other."""

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.body.interpolation import LONGEST_STEP, even_rate, status_at, values_at
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.shots import cut_rows, held_at_cuts
from limbwise.body.skeleton import is_lifted
from limbwise.formats.export_points import without_unknown_contacts
from limbwise.support.arrays import Floats

_RATE_OF_ONE_FRAME = 30.0
_HIGHEST_RAISED_RATE = 250
_ON_TIME = 2e-5  # seconds
_MAX_CUT = 0.0008  # metres by which resampling may cut the corner at a frame
_SKIP = 1.75  # usual steps; a longer step has lost a frame
_MAX_POSITIONS = 100_000_000
_POSITIONS_AT_ONCE = 1 << 15


def usual_rate(times: Floats) -> float:
    """The rate of most frames, such that the first and the last lie on its ticks."""
    if len(times) == 1:
        return _RATE_OF_ONE_FRAME
    steps = np.diff(times)
    middle = np.partition(steps, (len(steps) - 1) // 2)[(len(steps) - 1) // 2]
    step = steps[np.abs(steps - middle) < middle / 2].mean()
    return float(np.round(steps / step).sum() / (times[-1] - times[0]))


def evenly(motion: Motion) -> tuple[Motion, float]:
    """The motion at even steps, and their rate. For uneven steps it is high enough to follow."""
    elapsed, rate = motion.times - motion.times[0], usual_rate(motion.times)
    if len(motion) == 1 or even_rate(motion.times, _ON_TIME) is not None:
        return motion, rate
    rates = rate * 2.0 ** np.arange(max(int(np.log2(_HIGHEST_RAISED_RATE / rate)), 0) + 1)
    kinks, cuts = _kinks(motion), []
    for choice in rates:
        phase = elapsed[1:-1] * choice % 1
        cuts.append((kinks * phase * (1 - phase) / choice).max(initial=0))
    # Frames that are only a little off their ticks gain nothing from more ticks.
    rate = float(rates[np.argmax(np.array(cuts) <= max(_MAX_CUT, 1.5 * cuts[-1]))])
    return resampled(motion, rate), rate


def _kinks(motion: Motion) -> Floats:
    """The largest change of a joint's velocity at each inner frame."""
    steps = np.diff(motion.times)
    velocities = np.diff(motion.positions, axis=0)
    velocities /= np.where(steps > LONGEST_STEP, np.nan, steps)[:, None, None]
    changes = np.diff(velocities, axis=0)
    return np.sqrt(np.fmax.reduce(np.einsum("fja,fja->fj", changes, changes), axis=1, initial=0))


def resampled(motion: Motion, rate: float) -> Motion:
    """From the first frame on, `rate` times a second. Gaps stay gaps."""
    elapsed, joints = motion.times - motion.times[0], len(motion.names)
    count = int((elapsed[-1] + _ON_TIME) * rate) + 1
    if count * joints > max(_MAX_POSITIONS, len(motion) * joints):
        raise InputError(
            f"{motion.duration:.0f} s at {rate:g} frames a second is too long to resample; cut the"
            " motion, or give a lower rate"
        )
    ticks = np.arange(count) / rate
    moments = held_at_cuts(elapsed, cut_rows(motion.times, motion.cuts), ticks)
    positions, status = np.empty((count, joints, 3)), np.empty((count, joints), np.uint8)
    codes, at_once = motion.status, 1 + _POSITIONS_AT_ONCE // joints
    for first in range(0, count, at_once):
        rows = slice(first, first + at_once)
        positions[rows] = values_at(elapsed, motion.positions, moments[rows])
        status[rows] = status_at(elapsed, codes, moments[rows])
    status *= ~np.isnan(positions[..., 0])

    after = np.minimum(np.searchsorted(elapsed, ticks - _ON_TIME), len(elapsed) - 1)
    is_skip = np.diff(elapsed, prepend=0) > _SKIP / usual_rate(elapsed)
    made_up = is_skip[after] & (elapsed[after] > ticks + _ON_TIME)
    status[made_up] = np.minimum(status[made_up], Status.INFERRED)

    # A sighting with gaps on both sides would fall between the ticks.
    place = np.minimum(elapsed * rate, count - 1)
    around = status[np.floor(place).astype(int)] | status[np.ceil(place).astype(int)]
    frames, lost = np.nonzero((around == Status.MISSING) & (codes > Status.MISSING))
    nearest = np.round(place[frames]).astype(int)
    close = np.abs(ticks[nearest] - elapsed[frames]) <= 0.5 / usual_rate(elapsed) + _ON_TIME
    positions[nearest[close], lost[close]] = motion.positions[frames[close], lost[close]]
    status[nearest[close], lost[close]] = Status.INFERRED
    sources = np.rint(np.interp(moments, elapsed, np.arange(len(elapsed)))).astype(int)
    if is_lifted(motion) and motion.names == JOINTS:  # Its segments are rigid, and stay so.
        positions = formats.with_lengths_of(motion.positions[sources], positions)
    margins, spreads = motion.margins, motion.link_spreads
    motion = motion._with(
        positions=positions,
        times=motion.times[0] + ticks,
        status=status,
        margins=None if margins is None else np.where(status, margins[sources], np.nan),
        link_spreads=None if spreads is None else spreads[sources],
        contacts=None if motion.contacts is None else _planted(elapsed, motion.contacts, ticks),
        landmarks={name: values_at(elapsed, at, ticks) for name, at in motion.landmarks.items()},
        rotations={
            name: _orthonormal(values_at(elapsed, axes, ticks))
            for name, axes in motion.rotations.items()
        },
    )
    return without_unknown_contacts(motion)


def _planted(times: Floats, contacts: NDArray[np.bool_], ticks: Floats) -> NDArray[np.bool_]:
    """The flags of the ticks that lie within a stance. Two stances never run into one."""
    before = np.searchsorted(times, ticks + _ON_TIME, "right") - 1
    after = np.minimum(before + (ticks - times[before] > _ON_TIME), len(times) - 1)
    planted: NDArray[np.bool_] = contacts[before] & contacts[after]
    stances = np.cumsum(~contacts, axis=0)[before]
    planted[:-1] &= ~planted[1:] | (stances[:-1] == stances[1:])
    return planted


def _orthonormal(blends: Floats) -> Floats:
    """Rotations from blends of two, (time, 3, 3). Midway through a half turn there is none."""
    x, y = blends[..., 0], blends[..., 1]
    z = np.cross(x, y)
    axes = np.stack([np.cross(y, z), y, z], axis=-1)
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    return axes / np.where(lengths.min(axis=2, keepdims=True) > 1e-6, lengths, np.nan)


def with_pauses(motion: Motion) -> Motion:
    """With an empty frame at either end of each long step, which a player would glide across."""
    steps, step = np.diff(motion.times), 1 / usual_rate(motion.times)
    before = np.flatnonzero(steps > max(LONGEST_STEP + _ON_TIME, 3 * step))
    if not len(before):
        return motion
    rows = np.repeat(before + 1, 2)
    ends = np.column_stack([motion.times[before] + step, motion.times[before + 1] - step])

    def emptied(values: Floats) -> Floats:
        return np.insert(values, rows, np.nan, axis=0)

    return Motion(
        emptied(motion.positions),
        motion.names,
        np.insert(motion.times, rows, ends.reshape(-1)),
        status=np.insert(motion.status, rows, Status.MISSING, axis=0),
        contacts=None if motion.contacts is None else np.insert(motion.contacts, rows, 0, axis=0),
        landmarks={name: emptied(points) for name, points in motion.landmarks.items()},
        rotations={name: emptied(axes) for name, axes in motion.rotations.items()},
    )
