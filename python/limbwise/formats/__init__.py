"""Motion, keypoint and video files. docs/reference/formats.md lists them.

A motion format's reader yields a `Capture` and a keypoint format's yields `Detections`: labelled
points, as the file has them.
"""
