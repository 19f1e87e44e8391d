"""The core's tracks of people as keypoints, with a row for every frame."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, capture
from limbwise.body.keypoints import Keypoints, twin_columns
from limbwise.support.arrays import Floats, distinct_names, floats, timestamps

if TYPE_CHECKING:
    from limbwise.capture.filming import Filming

#: Every person gets a row for every frame.
MAX_TRACKED_FRAMES = 20_000_000
_SHORTEST_PRESENCE = 0.4


def min_track_duration(times: Floats) -> float:
    """How long someone has to be seen to count as a person."""
    return min(_SHORTEST_PRESENCE, float(times[-1] - times[0]) / 3)


def _sides_flip(rows: NDArray[np.float32], names: Sequence[str]) -> NDArray[np.bool_]:
    """Joints that have changed places with their twins since the detection before. Interpolating
    those would make a mix-up of left and right look like a movement, and hide it from repair."""
    apart = rows[..., :2] - rows[:, twin_columns(names), :2]
    return np.einsum("tjx,tjx->tj", apart, np.roll(apart, 1, axis=0)) < 0


def keypoints_of(
    track: capture.Track,
    names: Sequence[str],
    times: Floats,
    image_size: ArrayLike,
    filming: "Filming | None" = None,
) -> Keypoints:
    """Frames that were skipped are interpolated; those where the person was lost are NaN."""
    known, bridged, rows = track.arrays()
    after = np.searchsorted(known, times).clip(max=len(known) - 1)
    before = np.where(known[after] <= times, after, np.maximum(after - 1, 0))
    span = known[after] - known[before]
    covered = (known[before] <= times) & (times <= known[after]) & ((span == 0) | bridged[after])
    share = np.where(covered, (times - known[before]) / np.maximum(span, 1e-9), np.nan)
    low, high = rows[before], rows[after]
    values = low + share[:, None, None] * (high - low)
    seen = (low[..., 2] > 0) & (high[..., 2] > 0) & covered[:, None]
    if span[covered].any():
        seen &= ~(_sides_flip(rows, names)[after] & (span > 0)[:, None])
    xy, confidence = values[..., :2], np.where(seen, values[..., 2], 0)
    xy[~seen] = np.nan
    guess = values[..., 3:] if rows.shape[2] > 3 else None
    return Keypoints(xy, names, times, image_size, confidence, guess, **(filming or {}))


def people_among(
    poses: Floats, counts: ArrayLike, names: Sequence[str], times: Floats, image_size: ArrayLike
) -> list[Keypoints]:
    """`poses` is (pose, joint, 3), frame after frame, and `counts` says how many each frame has."""
    tracks = capture.people(times, counts, poses, min_track_duration(times))
    if len(tracks) * len(times) > MAX_TRACKED_FRAMES:
        raise InputError(
            f"{len(tracks)} people in {len(times)} frames are over 20 million poses;"
            " read it in parts"
        )
    return [keypoints_of(track, names, times, image_size) for track in tracks]


def track_people(
    frames: Iterable[ArrayLike], names: Iterable[str], times: ArrayLike, image_size: ArrayLike
) -> list[Keypoints]:
    """Sort another detector's output into people, most prominent first.

    Each of `frames` is (person, joint, 3): x, y and confidence of any number of people, in any
    order. With nothing but places to go by, someone who is gone for over two seconds comes back
    as a new person.

    Returns
    -------
    list of Keypoints
        Each `xy` is (time, joint, 2) in pixels, NaN while the person is out of view.
    """
    names, times, frames = distinct_names(names), timestamps(times), list(frames)
    if len(frames) != len(times):
        raise InputError(f"there are {len(frames)} frames but {len(times)} times")
    shape, nobody = ("people", len(names), 3), np.empty((0, len(names), 3))
    poses = [
        floats(frame, f"frame {index}", shape) if np.size(frame) else nobody
        for index, frame in enumerate(frames)
    ]
    return people_among(np.concatenate(poses), list(map(len, poses)), names, times, image_size)
