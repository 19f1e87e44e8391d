"""RTMPose (Jiang et al. 2023) as Limbwise's detector; see docs/how-to/detectors.md.

    pip install onnxruntime tqdm && pip install --no-deps rtmlib
    limbwise analyze clip.mp4 --detector examples/rtmpose.py

`--no-deps` keeps rtmlib from installing a second OpenCV. It fetches its models on first use.
"""

import numpy as np
from rtmlib import BodyWithFeet

import limbwise as lw

names = lw.LAYOUTS["halpe26"]
_models = BodyWithFeet(mode="balanced")


def detect(frame, time):
    bgr = np.ascontiguousarray(frame[..., ::-1])
    boxes = _models.det_model(bgr)
    if len(boxes) == 0:  # With no box, rtmlib would take the whole frame for a person.
        return [], []
    return _models.pose_model(bgr, bboxes=boxes)
