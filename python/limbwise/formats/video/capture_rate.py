"""How fast a file plays, and how fast it was filmed.

Android stores slow motion as it plays, and tags it with the capture rate. An iPhone stores it at
its true times and only plays it slowly. Apple's `full-frame-rate-playback-intent` holds no rate,
and reads 0 in ordinary clips as well as in slowed exports, so it tells nothing.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from limbwise._core import InputError
from limbwise.formats.video.container import is_mp4, open_file, video_track
from limbwise.support.arrays import Floats

MIN_RATE, MAX_RATE = 0.01, 100_000
_TAG = "com.android.capture.fps"
_SAMPLE = 1000  # frames, of a file with no full index
# Dim light slows a camera up to three times. The mildest slow motion plays 100 frames at 30.
_SLOWED = 3.2
_HIGH_SPEED, _TIME_LAPSE = 100, 10  # the rates at which those modes begin
_MIN_PLAYED = 20  # No phone stores slow motion with fewer frames a second.
_SAME_RATE = 0.1  # as a share; a phone's rate wanders by a few percent


class AmbiguousRate(Exception):
    """A file's tag and its times cannot be squared."""


def frame_steps(path: Path) -> Floats:
    """The seconds from frame to frame as the file plays. There is at least one."""
    with open_file(path) as container:
        track = video_track(container, str(path))
        ticks = [entry.timestamp for entry in track.index_entries] if is_mp4(container) else []
        if len(ticks) < 2:
            with suppress(av.FFmpegError):  # Damage is reported when it is decoded.
                for packet in islice(container.demux(track), _SAMPLE):
                    if packet.dts is not None:
                        ticks.append(packet.dts)
                    elif not packet.size:
                        break
        steps = np.asarray(np.diff(ticks) * float(track.time_base or 0), float)
        steps = steps[steps > 0]
        return steps if len(steps) else np.array([1 / float(track.guessed_rate or 30)])


def usual_step(steps: Floats) -> float:
    """The mean of those near the median, since a coarse clock stores 1/30 s as 33, 33, 34 ms."""
    ratios = steps / np.quantile(steps, 0.5, method="lower")
    return float(steps[(ratios > 0.6) & (ratios < 1.6)].mean())


def tagged_rate(container: InputContainer) -> float | None:
    for key, value in container.metadata.items():
        if key.lower() == _TAG:  # Matroska's keys are in capitals.
            with suppress(ValueError):
                return float(value) if MIN_RATE <= float(value) <= MAX_RATE else None
    return None


def require_filmed_alike(paths: Iterable[Path], advice: str) -> None:
    """For videos that are to share one capture rate. One that cannot be opened fails later."""
    first = None
    for path in paths:
        try:
            with open_file(path) as container:
                tag = tagged_rate(container)
            played = 1 / usual_step(frame_steps(path))
        except InputError:
            continue
        words = f"{path} plays at {played:.4g} frames/s" + (f", tagged {tag:g}" if tag else "")
        rates = played, tag or played
        first = first or (rates, words)
        pairs = zip(rates, first[0], strict=True)
        if not all(math.isclose(a, b, rel_tol=_SAME_RATE) for a, b in pairs):
            raise InputError(
                f"--fps would be the rate of videos that were not filmed alike ({first[1]};"
                f" {words}); {advice}"
            )


def tag_applies(tag: float, steps: Floats, has_sound: bool) -> bool:
    """Whether the file plays at another speed than it was filmed. Phones tag ordinary clips too."""
    played, slowed = 1 / usual_step(steps), np.mean(steps * tag >= _SLOWED)
    if tag <= _TIME_LAPSE and played >= _SLOWED * tag:
        return True
    if tag < _HIGH_SPEED:
        # A clip from a dark room, or one thinned out afterwards, still has its sound.
        return bool(slowed > 0.98) and not has_sound
    if slowed < 0.1:
        return False
    if slowed <= 0.98:
        raise AmbiguousRate(
            f"was filmed at {tag:g} frames a second but is slowed only in part; use the camera's"
            " original, or cut out the slow part"
        )
    if played < _MIN_PLAYED:
        raise AmbiguousRate(
            f"was filmed at {tag:g} frames a second but holds {played:.3g}, so frames may have"
            " been dropped; use the camera's original, or give the true rate with --fps"
        )
    return True


def has_sound(container: InputContainer, track: av.VideoStream) -> bool:
    """Whether there is sound for most of the track's length."""

    def seconds(stream: av.stream.Stream) -> float:
        return (stream.duration or 0) * float(stream.time_base or 0)

    return any(seconds(sound) >= seconds(track) / 2 for sound in container.streams.audio)
