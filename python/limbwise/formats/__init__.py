"""Motion and keypoint files, one module a format. docs/reading.md lists them.

A motion format yields a `Capture` and a keypoint format yields `Detections`: labelled points, as
the file has them. `capture` and `detections` turn those into Limbwise's joints and conventions.
Limbwise's own exports have the same readers, which find its `marks` in them for `restoring`.
"""
