"""A call of each public function, class and method. Arguments are found by their names."""

import copy
import enum
import inspect
from functools import partial
from pathlib import Path

import numpy as np

import clips
import exercises
import limbwise as lw
import recordings
import scenes
from calls import examples, streams
from calls.call import Call, Fresh


def by_parameter(folder):
    """Arguments by "parameter", or by "callable.parameter" where that has another meaning."""
    motion, keypoints, (inputs, targets) = (
        examples.motion(),
        examples.keypoints(),
        examples.samples(),
    )
    gestures, labels = examples.gestures()
    frames, camera = examples.frames(), examples.lifted().camera
    masks = frames[..., 0] > 200
    examples.library(folder / "library").close()
    lw.write_motion(motion, folder / "squat.npz")
    lw.write_motion(motion, folder / "study/P01/pre/squat.npz")
    lw.write_scan(examples.scan(), folder / "scan.ply")
    recordings.saved(folder / "camera.toml", "matrix = [[9,0,4], [0,9,3], [0,0,1]]\nsize = [8,6]")
    recordings.saved(folder / "settings.toml", "[lift]\nheight = 1.8")
    detections = recordings.filmed("coco17")[:, None]

    def new_file(suffix):
        return Fresh(lambda: folder / examples.new_name(suffix))

    def each(callables, **arguments):
        return {f"{c}.{name}": v for c in callables.split() for name, v in arguments.items()}

    named = {"names": lw.JOINTS, "image_size": keypoints.image_size}
    return named | {
        **dict.fromkeys(["motion", "query", "reference"], motion),
        **dict.fromkeys(["queries", "takes"], (motion,)),
        **dict.fromkeys(["clip", "recording"], gestures[0]),
        **{"keypoints": keypoints, "positions": motion.positions, "times": motion.times},
        **{"library": Fresh(examples.library), "shards": [folder / "library"], "name": "squat"},
        **{"motions": {"other": motion}, "folder": folder / "library", "posture": "squatting"},
        **{"X": inputs, "y": targets, "clips": gestures, "labels": labels, "time": 1.0},
        **{"frames": frames, "frame": frames[0], "image": frames[0], "valid": ~masks[1]},
        **{"masks": masks, "truths": masks, "mask": masks[0], "truth": masks[1]},
        **{"graph": lw.oversegment(frames[0]).graph, "values": inputs, "pairs": [[0, 1], [1, 2]]},
        **{"scan": examples.scan(), **vars(examples.scan()), "neutral": examples.face()},
        **{"start": 0.5, "end": 1.5, "count": 2, "points": motion.positions[0]},
        **{"matrix": camera.calibration.matrix, "lens": camera.calibration.lens((1920, 1080))},
        **{"rotation": camera.rotation, "translation": camera.translation},
        **{"Camera.calibration": camera.calibration, "tables": {"lift": {"height": 1.8}}},
        **each("Keypoints", xy=keypoints.xy, times=keypoints.times),
        **each("Keypoints", camera_path=np.ones((len(keypoints), 4)), cuts=keypoints.times[8:9]),
        **each("LiveLifter.push", xy=keypoints.xy[0], confidence=np.ones(len(lw.JOINTS))),
        **each("MovementWatcher.push", positions=motion.positions[0]),
        **each("GestureSpotter.push", pose=motion.positions[0]),
        **each("angle_margins", motion=examples.lifted()),
        **each("lift", names=None),
        **each("LiveCounter.push", pose=[*map(streams.live_lifter(), range(5))][-1]),
        **each("learn_exercise", takes=(exercises.squats(scenes.clock(8), 3),)),
        **each("Exercise", **vars(lw.EXERCISES["squat"])),
        **each("activities", measures=lw.measure(motion)),
        **each("Motion.joint", name="neck"),
        **each("Library.add", name="other"),
        **each("Library.remove", names="squat"),
        **each("Library.tag Library.untag", tags="legs"),
        **each("index_files", paths=[folder / "squat.npz"]),
        **each("set_vector_level", name=lw.vector_levels()[-1]),
        **each("GestureModel.train", options=lw.GestureOptions(effort=0.01)),
        **each("GestureClassifier.fit GestureClassifier.predict", X=gestures, y=labels),
        **each("GestureClassifier.predict_proba", X=gestures),
        **each("DRFNNClassifier.fit DRFNNClassifier.partial_fit", y=targets > 0),
        **each(
            "track_people", frames=detections, names=lw.LAYOUTS["coco17"], times=keypoints.times
        ),
        **each(
            "detect detect_people",
            path=clips.encode(folder / "clip.mp4", frames[:2]),
            start=0,
            end=1,
        ),
        **each(
            "read_keypoints read_people",
            path=recordings.openpose(folder / "openpose", detections),
            layout="coco17",
            fps=30,
        ),
        **each("compare", before=motion, after=motion),
        "path": new_file(".npz"),
        "Comparison.write.folder": new_file(""),
        "Library.path": new_file(""),
        **each("Study", source=folder / "study", output=new_file("")),
        **each("Study.table", name="recordings"),
        "Study.write_manifest.path": new_file(".csv"),
        "write_scan.path": new_file(".ply"),
        "analyze.path": folder / "squat.npz",
        "analyze.folder": new_file(""),
        "read_motion.path": folder / "squat.npz",
        "read_scan.path": folder / "scan.ply",
        **each("read_calibration read_calibrations", path=folder / "camera.toml"),
        "Settings.read.path": folder / "settings.toml",
    }


def instances():
    """The objects on which methods are called, where their class's own call will not do."""
    inputs, targets = examples.samples()
    fitted = [
        lw.DRFNNRegressor(2, refine=False).fit(inputs, targets),
        lw.SOFNNRegressor(2).fit(inputs, targets),
        lw.DRFNNClassifier(2, refine=False).fit(inputs, targets > 0),
        lw.GestureClassifier(effort=0.01).fit(*examples.gestures()),
    ]
    return {type(model): Fresh(partial(copy.deepcopy, model)) for model in fitted} | {
        lw.Library: Fresh(examples.library),
        lw.GestureSpotter: Fresh(examples.gesture_model().spotter),
        lw.GestureModel: examples.gesture_model(),
        lw.Exercise: lw.EXERCISES["squat"],
        lw.FormModel: examples.form_model(),
        lw.Face: examples.face(),
        lw.Comparison: lw.compare(examples.motion(), examples.motion()),
        lw.LivePose: [*map(streams.live_lifter(), range(5))][-1],
    }


def call_of(name, function, known, *first):
    positional, keywords = [*first], {}
    for parameter in list(inspect.signature(function).parameters.values())[len(first) :]:
        usual = None if parameter.default is parameter.empty else parameter.default
        value = known.get(f"{name}.{parameter.name}", known.get(parameter.name, usual))
        if parameter.kind is parameter.KEYWORD_ONLY:
            keywords[parameter.name] = value
        elif parameter.kind is not parameter.VAR_KEYWORD:
            positional.append(value)
    return Call(name, function, tuple(positional), keywords)


def public_calls(folder: Path, detector: bool):
    """Without `detector`, those that need its models are left out."""
    known, made = by_parameter(folder), instances()
    made[lw.Study] = lw.Study(folder / "study", folder / "studied")
    made[lw.Study].run()
    for kind, instance in made.items():
        if hasattr(kind, "load"):
            known[f"{kind.__name__}.load.path"] = path = folder / kind.__name__
            (instance.make() if isinstance(instance, Fresh) else instance).save(path)
    calls = []
    for name in lw.__all__:
        item = getattr(lw, name)
        is_builtin = inspect.isclass(item) and issubclass(item, Exception | enum.Enum)
        if not callable(item) or is_builtin or item is lw.Detector:
            continue
        if name in ("detect", "detect_people", "LiveDetector") and not detector:
            continue
        calls.append(own := call_of(name, item, known))
        for member in dir(item) if inspect.isclass(item) else ():
            method = getattr(item, member, None)
            ours = str(getattr(method, "__module__", "")).startswith("limbwise")
            if callable(method) and ours and not member.startswith("_"):
                needs_self = inspect.isfunction(inspect.getattr_static(item, member))
                first = [made.get(item, Fresh(own))] if needs_self else []
                calls.append(call_of(f"{name}.{member}", method, known, *first))
    return calls
