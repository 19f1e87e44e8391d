"""The files and variables that the manual's examples take for granted."""

import json
import shutil

import numpy as np
from PIL import Image

import characters
import gesturing
import heads
import limbwise as lw
import my_detector
import recordings
import scenes
import stages
import takes
from clips import encode
from limbwise.analysis.demo import workout
from limbwise.analysis.demo.figure import render_dressed
from limbwise.capture.markers.render import render
from limbwise.formats.video.writer import write_video


def _squats(knee=105):
    return lw.lift(scenes.film(scenes.squat(scenes.clock(7.5), knee=knee), jitter=1))


def _camera_frames(fps=10):
    yield from render(my_detector.squat(scenes.clock(1.5, fps)), my_detector.CAMERA)


def _video(path, fps=10):
    write_video(path, _camera_frames(fps))


_RIG = {"cam01": takes.camera(0, (360, 480), 680), "cam02": takes.camera(60, (360, 480), 680)}


def _view(path, camera):
    squat = workout.workout(workout.arm_raises(1, "left_"), workout.squats(105), heading=30, fps=10)
    write_video(path, render_dressed(squat, _RIG[camera]))


def _hall(path):
    encode(path, stages.walk(stages.crossing(24))[0])


def _pictures(path, images):
    path.mkdir()
    for number, image in enumerate(images):
        Image.fromarray(image).save(path / f"{number:04}.png")


def _motions(path, motions):
    for number, motion in enumerate(motions):
        lw.write_motion(motion, path / f"take{number}.npz")


def _library(path):
    with lw.Library(path) as library:
        library.add_many({"squats": _squats(), "stroll": scenes.walk()})


def _trial(path):
    for visit, knee in (("pre", 90), ("post", 110)):
        lw.write_motion(scenes.squat(knee=knee), path / f"P01/{visit}/squat_1.npz")


def _examples(path):
    for name in ("bow", "squat"):
        _motions(path / name, gesturing.examples(2, 0, names=[name])[0])


def _acclaim(path):
    skeleton, motion, _ = recordings.acclaim()
    path.with_suffix(".asf").write_text(skeleton)
    path.write_text(motion)


def _alphapose(path):
    poses = enumerate(recordings.filmed("coco17"))
    rows = [{"image_id": f"{i}.jpg", "keypoints": pose.ravel().tolist()} for i, pose in poses]
    path.write_text(json.dumps(rows))


def _openpose(path):
    poses = recordings.filmed("body25")
    recordings.openpose(path, [[pose, pose + np.array([500, 0, 0])] for pose in poses])


def _scan(path, expression="neutral"):
    lw.write_scan(heads.head(actions=heads.ACTIONS[expression])[0], path)


def _depth(path):
    depth = heads.depth_image(heads.head()[0], (600, 600, 320, 240), (480, 640), 600, 0)
    Image.fromarray(depth.round().astype(np.uint16)).save(path)


#: The names that share each maker.
_FILES = {
    "clip.mp4 practice.mp4 take.mp4 patient.mp4 squat.mp4 before.mp4 after.mp4": _video,
    "run.mp4": lambda path: _video(path, fps=80),  # as many frames as half a second at 240
    "front.mp4": lambda path: _view(path, "cam01"),
    "side.mp4": lambda path: _view(path, "cam02"),
    "rig.toml": lambda path: takes.calibration_file(path, _RIG),
    "hall.mp4": _hall,
    "my_detector.py": lambda path: shutil.copy(my_detector.__file__, path),
    "squat.npz squats.npz before.npz set.npz": lambda path: lw.write_motion(_squats(), path),
    "after.npz": lambda path: lw.write_motion(_squats(knee=80), path),
    "walk.npz": lambda path: lw.write_motion(scenes.walk(), path),
    "walk.bvh": lambda path: path.write_text(recordings.bvh()[0]),
    "character.glb": characters.saved,
    "02_01.amc": _acclaim,
    "alphapose-results.json": _alphapose,
    "frames": _openpose,
    "takes good": lambda path: _motions(path, [_squats(knee) for knee in (100, 105, 110)]),
    "lab clinic": _library,
    "examples": _examples,
    "knees": _trial,
    "input": lambda path: _pictures(path, stages.walk(stages.crossing(24))[0]),
    "groundtruth": lambda path: _pictures(path, stages.walk(stages.crossing(24))[1]),
    "scan.obj rest.ply": _scan,
    "smile.obj smile.ply": lambda path: _scan(path, "happiness"),
    "depth.png": _depth,
}


def make_files(words, folder):
    """Make in `folder` each known file that is among `words`."""
    for names, make in _FILES.items():
        made = {}
        for path in (folder / name for name in names.split() if name in words):
            if path.suffix in made and made[path.suffix].is_file():
                shutil.copy(made[path.suffix], path)
            else:
                make(path)
                made[path.suffix] = path


def variables():
    keypoints = scenes.film(scenes.squat(scenes.clock(5)))
    points = recordings.filmed("coco17")
    xy, scores, times = points[..., :2], points[..., 2], scenes.clock(0.5)
    lifter = lw.LiveLifter(keypoints.names, keypoints.image_size)
    pushed = map(lifter.push, keypoints.xy, keypoints.times)
    clips, labels = gesturing.examples(2, 0, names=["bow", "squat"])
    return {
        "lw": lw,
        "np": np,
        "keypoints": keypoints,
        "motion": lw.lift(keypoints),
        "query": scenes.squat(),
        "good_motions": [scenes.squat(knee=knee) for knee in (100, 105, 110)],
        "xy": xy,
        "scores": scores,
        "times": times,
        "frames": list(zip(xy, times, scores, strict=True)),
        "poses": [pose for pose in pushed if pose],
        "clips": clips,
        "new_clips": clips,
        "labels": labels,
        "camera_frames": _camera_frames(),
        "image": stages.film([stages.room()])[0],
        "depth": np.linspace(0, 1, 48 * 64).reshape(48, 64),
    }
