"""Posture labels, by geometric rules and what a clip is known to show.

The frames are model-labelled: the captures have no labels of their own. Geometry decides, and a
description tells look-alikes apart (sitting from squatting, running from jumping). A frame whose
geometry its description does not account for, such as steps in a dance, gets no label.
A generated exercise is known in full, so nearly all its frames get one.
"""

import re

import numpy as np
from numpy.typing import NDArray

from captures import RATE, Capture, Floats
from limbwise import _core
from limbwise.reference.postures import around, leg_length, length, rate_of

UNLABELLED = ""
#: Names the generator's free movement on a mat.
MAT = "mat"
#: Exercises in which a bar or a saddle holds the body, whatever its shape.
CARRIED = ("pull-up", "dip", "hanging leg raise", "muscle-up", "cycling")
_PROPPED = ("plank", "side plank", "push-up", "mountain climber", "burpee", "crawl", "bird dog")
_SEATED = ("sit to stand", "knee extension", "overhead press")
_LEAPS = ("jump", "jumping jack", "burpee", "vault")


def _lasting(flags: NDArray[np.bool_], seconds: float) -> NDArray[np.bool_]:
    """The majority within `seconds`."""
    return around(flags.astype(float), seconds).mean(axis=-1) > 0.5


class _Geometry:
    """What each frame looks like. Lengths are in legs."""

    def __init__(self, positions: Floats, floor: float | None = None) -> None:
        body = positions / leg_length(positions)
        angles = _core.body.limb_angles(body)
        hips, knees = 180 - angles[:, 4:6], 180 - angles[:, 6:8]
        pelvis, chest, ankles = body[:, 6:8].mean(axis=1), body[:, :2].mean(axis=1), body[:, 10:12]
        tilt = np.degrees(np.arctan2(length((chest - pelvis)[:, ::2]), (chest - pelvis)[:, 1]))
        floor = np.percentile(body[..., 1].min(axis=1), 5) if floor is None else floor
        self.height = pelvis[:, 1] - floor
        self.speed = speed = length(around(rate_of(pelvis[:, ::2]), 0.3).mean(axis=-1))
        self.foot_speed = around(length(rate_of(ankles)).max(axis=1), 0.2).mean(axis=-1)
        apart = length((ankles[:, 0] - ankles[:, 1])[:, ::2])
        level_feet = np.abs(ankles[:, 0, 1] - ankles[:, 1, 1]) < 0.12

        lowest = body[:, 10:14, 1].min(axis=1)
        clearance = lowest - around(lowest, 0.6).min(axis=-1)
        falling = np.gradient(np.gradient(around(pelvis[:, 1], 0.05).mean(axis=-1))) * RATE**2 < -5
        flying = (clearance > 0.06) & falling
        self.leaping = around(flying.astype(float), 0.2).max(axis=-1) > 0  # with push and landing

        self.lying = (tilt > 60) & (self.height < 0.35) & (chest[:, 1] - floor < 0.45)
        low = (knees.min(axis=1) > 50) & (hips.min(axis=1) > 40) & (speed < 0.5) & (tilt < 70)
        self.crouching = low & (apart < 0.75) & level_feet
        self.perching = (hips.min(axis=1) > 30) & (knees.max(axis=1) > 40) & (speed < 0.1)
        self.settled = pelvis[:, 1] - around(pelvis[:, 1], 1).min(axis=-1) < 0.06
        self.stepping = _lasting((speed > 0.35) & (tilt < 40) & (knees.min(axis=1) < 60), 0.2)
        self.fast = _lasting(speed > 2.3, 0.3)
        erect = (tilt < 25) & (knees.max(axis=1) < 35) & level_feet
        self.standing = erect & (speed <= 0.35) & (self.foot_speed < 1) & (apart < 0.7)


def _first_that_holds(rules: list[tuple[NDArray[np.bool_] | np.bool_, str]]) -> NDArray[np.str_]:
    conditions = np.broadcast_arrays(*(holds for holds, _ in rules))
    return np.select(conditions, [name for _, name in rules], "other")


def label_frames(capture: Capture) -> NDArray[np.str_]:
    def says(words: str) -> np.bool_:
        return np.bool_(
            re.search(words, capture.description.partition("[")[0], re.IGNORECASE) is not None
        )

    body = _Geometry(capture.positions)
    sits, walks, runs = says(r"\bsit"), says("walk|navigate|side ?step"), says("run|jog")
    jumps = says("jump|hop|leap")
    exercise = says("lunge|hurdle|leg raise|squat|sit to stand")
    on_the_spot = runs & _lasting((body.foot_speed > 1.2) & (body.speed < 1), 0.5)
    plain = body.standing | body.perching & says("stool")
    seated = sits & (body.crouching | body.perching)
    return _first_that_holds(
        [
            (says("playground|climb|stool|Motorcycle") & ~plain, UNLABELLED),
            (body.lying & says("lie|crawl"), "lying"),
            (body.lying, UNLABELLED),
            (body.leaping & jumps & ~(runs & body.fast) & ~says("jog"), "jumping"),
            (body.leaping & (jumps | ~runs) | on_the_spot, UNLABELLED),
            (seated & body.settled, "sitting"),
            (seated, UNLABELLED),  # on the way down or up, as in a squat
            (body.crouching & says("squat|crouch"), "squatting"),
            (body.crouching & ~says("lunge"), UNLABELLED),
            (body.stepping & runs & (body.fast | ~walks & (body.speed > 1.5)), "running"),
            (body.stepping & walks & ~(runs & body.fast), "walking"),
            (body.stepping & ~exercise, UNLABELLED),
            (body.standing, "standing"),
        ]
    )


def label_exercise(name: str, positions: Floats) -> NDArray[np.str_]:
    """For a generated take of one of `EXERCISES`, or of `MAT`."""

    def among(*names: str) -> np.bool_:
        return np.bool_(name in names)

    body = _Geometry(positions, floor=0)
    on_a_seat = (body.height < min(body.height.min() + 0.06, 0.88)) & among(*_SEATED)
    # The hips of someone who crouches are off the floor.
    crouching = body.crouching & (body.height > 0.25)
    return _first_that_holds(
        [
            (among(*CARRIED), "other"),
            (among("wall sit"), UNLABELLED),  # only the missing seat tells it from sitting
            (body.lying & among(*_PROPPED) & (body.height > 0.25), "other"),
            (body.lying & among(*_PROPPED, MAT), UNLABELLED),
            (body.lying, "lying"),
            (body.leaping & among(*_LEAPS), "jumping"),
            (on_a_seat, "sitting"),
            (crouching & among("squat", "jump"), "squatting"),
            (crouching & among(*_SEATED, *_LEAPS, "deadlift", "forward roll", MAT), UNLABELLED),
            (body.standing, "standing"),
        ]
    )
