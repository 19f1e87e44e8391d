"""A stand-in for a user's pose model. It knows where a squatting figure is at each time."""

import numpy as np

import limbwise as lw
import scenes

CAMERA = scenes.camera(size=(360, 480), focal=680)
names = lw.JOINTS


def squat(times):
    return scenes.squat(times, heading=20, period=1.5)


_CYCLE = CAMERA.project(squat(scenes.clock(1.5)).positions)[:-1]


def detect(frame, time):
    return _CYCLE[None, round(30 * time) % len(_CYCLE)], np.ones((1, len(names)))
