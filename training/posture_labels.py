"""Posture labels for captured frames, by geometric rules and the clips' descriptions.

The frames are model-labelled: the captures have no labels of their own. Geometry decides, and a
description tells look-alikes apart (sitting from squatting, running from jumping). A frame whose
geometry its description does not account for, such as steps in a dance, gets no label.
"""

import re

import numpy as np
from numpy.typing import NDArray

from captures import RATE, Capture
from limbwise import _core
from limbwise.reference.postures import around, leg_length, length, rate_of

UNLABELLED = ""


def _lasting(flags: NDArray[np.bool_], seconds: float) -> NDArray[np.bool_]:
    """The majority within `seconds`."""
    return around(flags.astype(float), seconds).mean(axis=-1) > 0.5


def label_frames(capture: Capture) -> NDArray[np.str_]:
    def says(words: str) -> np.bool_:
        return np.bool_(
            re.search(words, capture.description.partition("[")[0], re.IGNORECASE) is not None
        )

    body = capture.positions / leg_length(capture.positions)  # lengths are in legs from here on
    angles = _core.body.limb_angles(body)
    hips, knees = 180 - angles[:, 4:6], 180 - angles[:, 6:8]
    pelvis, chest, ankles = body[:, 6:8].mean(axis=1), body[:, :2].mean(axis=1), body[:, 10:12]
    tilt = np.degrees(np.arctan2(length((chest - pelvis)[:, ::2]), (chest - pelvis)[:, 1]))
    floor = np.percentile(body[..., 1].min(axis=1), 5)
    speed = length(around(rate_of(pelvis[:, ::2]), 0.3).mean(axis=-1))
    foot_speed = around(length(rate_of(ankles)).max(axis=1), 0.2).mean(axis=-1)
    apart = length((ankles[:, 0] - ankles[:, 1])[:, ::2])
    level_feet = np.abs(ankles[:, 0, 1] - ankles[:, 1, 1]) < 0.12

    lowest = body[:, 10:14, 1].min(axis=1)
    clearance = lowest - around(lowest, 0.6).min(axis=-1)
    falling = np.gradient(np.gradient(around(pelvis[:, 1], 0.05).mean(axis=-1))) * RATE**2 < -5
    flying = (clearance > 0.06) & falling
    leaping = around(flying.astype(float), 0.2).max(axis=-1) > 0  # with push-off and landing

    lying = (tilt > 60) & (pelvis[:, 1] - floor < 0.35) & (chest[:, 1] - floor < 0.45)
    low = (knees.min(axis=1) > 50) & (hips.min(axis=1) > 40) & (speed < 0.5) & (tilt < 70)
    crouching = low & (apart < 0.75) & level_feet
    perching = (hips.min(axis=1) > 30) & (knees.max(axis=1) > 40) & (speed < 0.1)
    settled = pelvis[:, 1] - around(pelvis[:, 1], 1).min(axis=-1) < 0.06
    stepping = _lasting((speed > 0.35) & (tilt < 40) & (knees.min(axis=1) < 60), 0.2)
    fast = _lasting(speed > 2.3, 0.3)
    erect = (tilt < 25) & (knees.max(axis=1) < 35) & level_feet
    standing = erect & (speed <= 0.35) & (foot_speed < 1) & (apart < 0.7)

    sits, walks, runs = says(r"\bsit"), says("walk|navigate|side ?step"), says("run|jog")
    jumps = says("jump|hop|leap")
    exercise = says("lunge|hurdle|leg raise|squat|sit to stand")
    on_the_spot = runs & _lasting((foot_speed > 1.2) & (speed < 1), 0.5)
    rules = [
        (
            says("playground|climb|stool|Motorcycle") & ~(standing | perching & says("stool")),
            UNLABELLED,
        ),
        (lying & says("lie|crawl"), "lying"),
        (lying, UNLABELLED),
        (leaping & jumps & ~(runs & fast) & ~says("jog"), "jumping"),
        (leaping & (jumps | ~runs) | on_the_spot, UNLABELLED),
        (sits & (crouching | perching) & settled, "sitting"),
        (sits & (crouching | perching), UNLABELLED),  # on the way down or up, as in a squat
        (crouching & says("squat|crouch"), "squatting"),
        (crouching & ~says("lunge"), UNLABELLED),
        (stepping & runs & (fast | ~walks & (speed > 1.5)), "running"),
        (stepping & walks & ~(runs & fast), "walking"),
        (stepping & ~exercise, UNLABELLED),
        (standing, "standing"),
    ]
    conditions = [np.broadcast_to(holds, len(body)) for holds, _ in rules]
    return np.select(conditions, [name for _, name in rules], "other")
