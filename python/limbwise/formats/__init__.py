"""Other programs' motion and keypoint files, one module a format. docs/reading.md lists them.

A motion format yields a `Capture` and a keypoint format yields `Detections`: labelled points, as
the file has them. `capture` and `detections` turn those into Limbwise's joints and conventions.
Limbwise's own BVH, C3D and TRC files are read by `limbwise.exports.reading_back`.
"""
