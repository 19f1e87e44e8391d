"""A take that several cameras filmed, and a stand-in for lifting that knows the answer."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

import limbwise as lw
import recordings
import scenes
from limbwise.capture import view_inputs


def camera(bearing, size=(480, 640), focal=900):
    """It looks at the origin from 4 m away, so many degrees around it."""
    x, z = 4 * np.sin(np.radians(bearing)), 4 * np.cos(np.radians(bearing))
    return scenes.camera((x, 1.1, z), size=size, focal=focal)


def keypoint_file(path, motion, view, offset=0.0):
    """With times on a clock that starts `offset` seconds into the motion."""
    pixels = view.project(motion.positions)
    text = recordings.wide(lw.JOINTS, pixels, motion.times - offset, channels="xy")
    return recordings.saved(path, text)


def calibration_file(path, cameras):
    """As Pose2Sim writes it, with poses. `cameras` are by name."""
    tables = [
        f"[{name}]\nsize = {list(one.calibration.image_size)}\n"
        f"matrix = {one.calibration.matrix.tolist()}\n"
        f"rotation = {cv2.Rodrigues(one.rotation)[0].ravel().tolist()}\n"
        f"translation = {one.translation.tolist()}\n"
        for name, one in cameras.items()
    ]
    return recordings.saved(path, "".join(tables))


def lift_as(monkeypatch, motion, views):
    """Makes lifting give this motion with these views. Returns the list of its calls."""
    calls = []

    def lift(keypoints, focal, **others):
        calls.append({"views": keypoints, "focal": focal, **others})
        return lifted._with(views=views[: len(keypoints)])

    spreads = np.full((len(motion), 17, 2), 0.01)
    lifted = motion._with(camera=views[0].camera, link_spreads=spreads, lifted_height=1.7)
    monkeypatch.setattr(view_inputs, "lift", lift)
    return calls


def views_from(motion, *bearings):
    """Each counts throughout, until `replace` says otherwise."""
    whole = partial(lw.View, start=motion.times[0], end=motion.times[-1])
    return [whole(camera(bearing), angle=abs(bearing - bearings[0])) for bearing in bearings]


def with_changes(views, *changes):
    """`changes` are the fields to replace in each."""
    return [replace(view, **own) for view, own in zip(views, changes, strict=True)]
