"""Motion, keypoint and video files. docs/reading.md and docs/exporting.md list them.

A motion format's reader yields a `Capture` and a keypoint format's yields `Detections`: labelled
points, as the file has them.
"""
