"""Small sound inputs for each fuzzer to start from, and words for it to try in them."""

import json
import re
import struct
import tempfile
from pathlib import Path

import numpy as np

import characters
import laboratory
import limbwise as lw
import recordings
import scenes
from limbwise.formats.csv.header import _CHANNELS, _ROLES, _UNITS

WALK = scenes.walk(scenes.clock(0.1))
_WORDS = """nan inf -1 0 1e99 1e308 1e-320 1e999 4294967296 99999999999999999999 null true [] {} ""
0,5 \u2212 \u00b2 \u0663 \ufeff \\u0000 \\ud800 :radians :samples-per-second #!oml:asf iscrowd
frame_id bodies fisheye binary_big_endian double uchar 1979-05-27 Trajectories"""
WORDS = _WORDS.split()
CSV_WORDS = [*_CHANNELS, *" ".join(_ROLES.values()).split(), *_UNITS.split("|")]


def brief(text):
    return re.sub(r"(\.\d\d)\d+", r"\1", text)


def bvh():
    manners = [{}, {"rig": "daz", "up": "z", "rest": True}, {"moves": "whole", "unit": 1}]
    return [brief(recordings.bvh(frames=4, **manner)[0]) for manner in manners]


def acclaim():
    skeleton, motion, _ = recordings.acclaim(frames=3)
    return brief(skeleton), ":SAMPLES-PER-SECOND 30\n" + brief(motion)


def _markers():
    markers = recordings.plug_in_gait(WALK)
    return list(markers), np.stack(list(markers.values()), axis=1).round(2)


def trc():
    joints = recordings.trc(lw.JOINTS, WALK.positions.round(2), WALK.times)
    flat = recordings.trc(lw.JOINTS, (WALK.positions * [1, 1, 0]).round(2), WALK.times)
    return [joints, joints.replace("\t", ","), recordings.trc(*_markers(), WALK.times), flat]


def csv():
    points, seen = WALK.positions[:2].round(2), recordings.filmed("coco17", 0.1).round()
    own = np.dstack([points.astype(object), np.full((2, 18, 1), "seen")]).reshape(2, -1)
    header = [f"{joint}_{channel}" for joint in lw.JOINTS for channel in ("x", "y", "z", "status")]
    landmarks = recordings.mediapipe(recordings.filmed("blazepose33", 0.04)).round(2)
    return [
        recordings.wide(lw.JOINTS, points, WALK.times[:2]),
        recordings.table(["time", *header], [[i / 30, *row] for i, row in enumerate(own)]),
        recordings.long(lw.JOINTS, points, ("frame", "joint", "x", "y", "z")),
        recordings.long(range(33), landmarks),
        recordings.deeplabcut(lw.LAYOUTS["coco17"], seen[:2, None]),
        recordings.deeplabcut(lw.LAYOUTS["coco17"], np.stack([seen, np.add(seen, [300, 0, 0])], 1)),
    ]


def c3d(folder):
    """Markers alone, and with analog channels and rotations."""
    import ezc3d

    labels, points = _markers()
    plain = recordings.c3d(path := folder / "seed.c3d", labels, 1000 * points).read_bytes()
    content = ezc3d.c3d(str(path))
    content["parameters"]["ANALOG"]["RATE"]["value"] = [60]
    content["parameters"]["ANALOG"]["LABELS"]["value"] = ["a", "b"]
    content["data"]["analogs"] = np.ones((1, 2, 2 * len(points)))
    content.add_parameter("ROTATION", "RATE", [30])
    content.add_parameter("ROTATION", "LABELS", ["a"])
    content["data"]["rotations"] = np.tile(np.eye(4)[..., None, None], (1, 1, 1, len(points)))
    content.write(str(path))
    return [plain, path.read_bytes()]


def segments(folder):
    return [laboratory.theia(folder / "theia.c3d", WALK).read_bytes()]


_CLUSTERS = "asis={C}ASI sacrum=SACR thigh1={C}T1 thigh2={C}T2 thigh3={C}T3 ankle_out={C}LM"


def capture_systems():
    markers = laboratory.marked(WALK, "hip={C}HJC knee_out={C}LE knee_in={C}ME ankle_out={C}ANK")
    bones = laboratory.marked(WALK, "hip={C}Thigh knee={C}Shin ankle={C}Foot")
    tables = [
        laboratory.nexus(*markers, forces=2),
        laboratory.nexus_model_outputs(WALK),
        laboratory.motive({"Bone": bones, "Marker": markers}),
        laboratory.qualisys(*markers),
        laboratory.qualisys(*markers, times=True, headings=True, types=True),
        recordings.wide(*markers, WALK.times, "{}[{}]", "012"),
    ]
    return [*map(brief, tables)]


def static():
    """A form feed parts the static trial from the other."""
    trials = (laboratory.marked(WALK, _CLUSTERS + more) for more in (" knee_out={C}KNE", ""))
    return ["\f".join(recordings.trc(labels, at.round(3), WALK.times) for labels, at in trials)]


def gltf(folder):
    """A character, and our own export."""
    rig = characters.saved(folder / "rig.glb")
    lw.write_motion(WALK, folder / "played.glb", onto=rig)
    lw.write_motion(WALK._with(contacts=np.ones((len(WALK), 4), bool)), folder / "own.glb")
    return [(folder / name).read_bytes() for name in ("played.glb", "own.glb")]


def exported(suffix):
    with tempfile.TemporaryDirectory() as folder:
        lw.write_motion(WALK, path := Path(folder, f"seed{suffix}"))
        return [path.read_bytes()]


def _poses():
    return recordings.filmed("coco17", 0.1).round().astype(int).reshape(4, -1).tolist()


def coco():
    poses = [{"image_id": i, "category_id": 1, "keypoints": p} for i, p in enumerate(_poses())]
    images = [{"id": i, "file_name": f"{i}.jpg", "width": 1920, "height": 1080} for i in range(4)]
    person = {"id": 1, "name": "person", "keypoints": lw.LAYOUTS["coco17"]}
    whole = {"images": images, "categories": [person], "annotations": poses}
    return [json.dumps(content) for content in (whole, poses, poses[:1] * 2 + poses)]


def detectors():
    frames = recordings.filmed("coco17", 0.1).round(1)[:, None]
    results = [json.dumps(laboratory.ultralytics(people)) for people in frames]
    named = re.sub(r"\s", "", laboratory.mmpose(frames, lw.LAYOUTS["coco17"]))
    return [named, "\n".join(results), json.dumps(results)]


def openpose():
    """A form feed parts the folder's files."""
    frames = [{"people": [{"pose_keypoints_2d": pose}]} for pose in _poses()]
    crowded = [{"people": frame["people"] * 2} for frame in frames]
    return ["\f".join(map(json.dumps, clip)) for clip in (frames[:1], frames, crowded)]


CALIBRATION = """[left]
name = "left"
size = [1920, 1080]
matrix = [[1400.0, 0, 960], [0, 1400.0, 540], [0, 0, 1]]
distortions = [0.1, -0.02, 0, 0]
rotation = [1.7, 1.0, -0.4]
translation = [0.3, 1.0, 2.9]
fisheye = false
"""
OPENCV = """%YAML:1.0
---
image_width: 1920
image_height: 1080
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 1.4e+03, 0., 960., 0., 1400., 540., 0., 0., 1. ]
distortion_coefficients: [ 0.1, -0.02, 0., 0. ]
"""
SETTINGS = """[files]
fps = 30
layout = "coco17"
image_size = [640, 480]
joints = {left_knee = ["a", "b"]}
units = "cm"
up = "z"
[markers]
colours = ["#ff8000"]
[lift]
height = 1.8
method = "paper"
passes = 2
[segment]
unit = "pixels"
shadows = true
"""
OPTIONS = """{"lift.height": 1.8, "files.joints": {"neck": ["a"]}, "markers": true, "person": 2,
"calibration": {"matrix": [[9, 0, 4], [0, 9, 4], [0, 0, 1]], "image_size": [8, 8]}}"""

_CORNERS = "0 0 0\n1 0 0.5\n0 1 0\n1 1 -2\n"
_PLY = (
    "ply\nformat {} 1.0\ncomment a\nelement vertex 4\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
)
_FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\n"
#: The first character chooses the suffix.
MESHES = [
    "0mtllib a.mtl\nv 0 0 0\nv 1 0 0.5\nv 0 1 0\nv 1 1 -2\nvt 0 0\ng a\nf 1/1 2/1 3/1\nf 2 4 3 1\n",
    "1" + _PLY.format("ascii") + _CORNERS + "3 0 1 2\n",
    b"1"
    + _PLY.format("binary_little_endian").encode()
    + struct.pack("<12fB3i", *range(12), 3, 0, 1, 2),
    f"2solid a\n{_FACET}endfacet\nendsolid a\n",
    b"2" + bytes(80) + struct.pack("<I12fH", 1, *range(12), 0),
    f"3OFF\n4 2 0\n{_CORNERS}3 0 1 2\n4 1 3 2 0\n",
]
#: A form feed parts the vertices from the triangles.
POINTS = [
    _CORNERS + "\f1 2 3\n2 4 3\n",
    "# a\nid;x;y;z\n1;0,5;2;3\n2;1;2;nan\n",
    "//X,Y,Z\n1,2,3\n",
]


def edits():
    """Too short to make an edit."""
    return [bytes(4)]
