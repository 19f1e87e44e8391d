"""Every option is applied or refused, by every command and for every kind of input."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import characters
import gesturing
import laboratory
import limbwise as lw
import recordings
import scenes
from limbwise.capture.input_options import STAGES, names_in
from limbwise.capture.markers.render import render
from limbwise.cli import main, parser_for
from limbwise.formats.video.writer import write_video
from manual_inputs import make_files

#: Each option of reading, as arguments. A name in braces is a file among the inputs.
OPTIONS = {
    "lift.height": "--height 1.45",
    "lift.focal": "--focal 2500",
    "lift.method": "--method paper",
    "calibration": "--calibration {lens.toml}",
    "markers": "--markers",
    "person": "--person 2",
    "detect.models": "--models {absent}",
    "detect.quality": "--quality best",
    "files.fps": "--fps 240",
    "files.start": "--start 0.2",
    "files.end": "--end 0.2",
    "files.rotate": "--rotate 90",
    "files.mirror": "--selfie",
    "files.layout": "--layout h36m17",
    "files.image_size": "--image-size 2000x1300",
    "files.joints": "--joints {joints.toml}",
    "files.units": "--units 0.013",
    "files.up": "--up=-y",
    "files.subject": "--subject Anna",
    "files.skeleton": "--skeleton {other.asf}",
    "files.static": "--static {static.trc}",
    "files.animation": "--animation 1",
}
IN_CONFIG = {
    "lift.repair_sides": "false",
    "lift.longest_gap": "0",
    "lift.iterations": "0",
    "lift.passes": "1",
    "detect.min_presence": "0.99",
    "detect.longest_skip": "0",
    "markers.joints": json.dumps(lw.JOINTS[:12]),
    "markers.colours": '["#123456"]',
}
OPTIONS |= {name: f"--config {{{name}.toml}}" for name in IN_CONFIG}

_ANY = {"person", "files.start", "files.end"}
_LIFTING = _ANY | names_in("lift") | {"calibration", "files.rotate", "files.mirror"}
_KEYPOINTS = _LIFTING | {"files.joints", "files.subject"}
_CAPTURE = _ANY | {"files.joints", "files.subject", "files.units", "files.up"}
_EXPORT = _CAPTURE - {"files.subject"}
#: Each kind of input with the arguments that it needs, and the options that it takes.
KINDS = {
    "{markers.mp4} --markers": _LIFTING | names_in("markers") | {"files.fps"},
    "{clip.mp4}": _LIFTING | names_in("detect") | {"files.fps", "markers"},
    "{openpose} --layout coco17 --fps 30 --image-size 1920x1080": _KEYPOINTS
    | {"files.fps", "files.layout", "files.image_size"},
    "{keypoints.csv} --image-size 1920x1080": _KEYPOINTS | {"files.image_size"},
    "{coco.json} --fps 30": _KEYPOINTS | {"files.fps"},
    "{rig.bvh}": _CAPTURE | {"lift.height"},
    "{rig.amc} --fps 10": _CAPTURE | {"files.fps", "files.skeleton"},
    "{markers.c3d}": _CAPTURE,
    "{markers.trc}": _CAPTURE,
    "{outer.trc}": _CAPTURE | {"files.static"},
    "{two.glb}": _CAPTURE | {"files.animation"},
    "{untimed.csv} --fps 30": _CAPTURE | {"files.fps", "lift.height"},
    "{lifted.trc}": _EXPORT | {"lift.height"},
    "{captured.csv}": _EXPORT,
    "{result}": _ANY | {"lift.height"},
    "{captured.npz}": _ANY,
}
#: Clean, slow footage gives these nothing to do. Other tests show that they act.
_IDLE = {"lift.repair_sides", "lift.longest_gap", "detect.longest_skip", "detect.quality"}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    walk, points = scenes.walk(scenes.clock(0.5)), recordings.filmed("coco17")
    names = list(lw.LAYOUTS["coco17"])
    skeleton, amc, _ = recordings.acclaim()
    coco = {
        "categories": [{"keypoints": names}],
        "images": [{"id": i, "width": 1920, "height": 1080} for i in range(len(points))],
        "annotations": [
            {"image_id": i, "keypoints": pose.ravel().tolist()} for i, pose in enumerate(points)
        ],
    }
    texts = {
        "lens.toml": "[a]\nsize = [1920, 1080]\nmatrix = [[900, 0, 960], [0, 900, 540], [0, 0, 1]]",
        "joints.toml": "left_wrist = []",
        "keypoints.csv": recordings.wide(names, points, walk.times, channels="xyc"),
        "coco.json": json.dumps(coco),
        "rig.bvh": recordings.bvh()[0],
        "rig.amc": amc,
        "rig.asf": skeleton,
        "other.asf": recordings.acclaim(seed=1)[0],
        "markers.trc": recordings.trc(lw.JOINTS, walk.positions, walk.times),
        "untimed.csv": recordings.wide(lw.JOINTS, walk.positions, walk.times * 30, time="frame"),
    }
    outer = "asis={C}ASI psis={C}PSI knee_out={C}KNE ankle_out={C}ANK thigh1={C}T1 thigh2={C}T2"
    outer += " wrist={C}WJC"
    for name, markers in (("outer.trc", outer), ("static.trc", outer + " knee_in={C}KNM")):
        texts[name] = recordings.trc(*laboratory.marked(walk, markers), walk.times)
    texts |= {f"{name}.toml": f"{name} = {value}" for name, value in IN_CONFIG.items()}
    for name, text in texts.items():
        recordings.saved(folder / name, text)
    recordings.openpose(folder / "openpose", [[pose] for pose in points])
    recordings.c3d(folder / "markers.c3d", lw.JOINTS, 1000 * walk.positions)
    lifted = lw.lift(scenes.film(walk), height=1.8)
    for name in ("lifted.npz", "lifted.trc", "captured.csv", "captured.npz", "takes/a.npz"):
        lw.write_motion(lifted if name.startswith("lifted") else walk, folder / name)
    lw.write_motion(lifted, folder / "one.glb", onto=characters.saved(folder / "rig.glb"))
    lw.write_motion(walk, folder / "two.glb", onto=folder / "one.glb")
    shutil.copy(folder / "captured.npz", folder / "takes/b.npz")
    assert main(["analyze", str(folder / "lifted.npz"), "-o", str(folder / "result")]) == 0
    camera = scenes.camera(size=(480, 640), focal=900)
    write_video(folder / "markers.mp4", render(scenes.squat(scenes.clock(0.4), 20), camera))
    make_files({"clip.mp4"}, folder)
    for name in ("bow/1.npz", "bow/2.npz", "wave/1.npz", "wave/2.npz"):
        lw.write_motion(walk, folder / "gestures" / name)
    gesturing.trained().save(folder / "gestures.model")
    return folder


@pytest.fixture
def run(inputs, tmp_path, monkeypatch, capsys):
    """The exit status, and what was said on standard error."""
    monkeypatch.chdir(tmp_path)

    def run_line(line):
        words = (word.replace("{", f"{inputs}/").removesuffix("}") for word in line.split())
        return main(list(words)), capsys.readouterr().err

    return run_line


def stored(path):
    with np.load(path) as arrays:
        return {name: array.tobytes() for name, array in arrays.items()}


def settings_in(folder):
    return json.loads(Path(folder, "summary.json").read_text())["settings"]


def test_every_option_of_reading_is_tried():
    assert set(OPTIONS) == set().union(*map(names_in, STAGES), ["calibration", "markers", "person"])


@pytest.mark.parametrize(("kind", "takes"), KINDS.items(), ids=[k.split()[0] for k in KINDS])
def test_an_option_changes_the_motion_or_is_refused(run, kind, takes, request):
    if kind == "{clip.mp4}":
        request.getfixturevalue("models")
    assert run(f"convert {kind} plain.npz")[0] == 0
    for name, arguments in OPTIONS.items():
        if name == "markers" and arguments in kind:
            continue
        status, error = run(f"convert {kind} {name}.npz {arguments}")
        assert ("does not apply" in error) == (name not in takes), (name, error)
        if status:
            assert error and not Path(f"{name}.npz").exists(), name
        elif name not in _IDLE:
            assert stored(f"{name}.npz") != stored("plain.npz"), name


COMMANDS = [
    "analyze {captured.npz}",
    "analyze {captured.npz} {takes/a.npz}",
    "compare {captured.npz} {takes/a.npz}",
    "convert {captured.npz} a.trc",
    "index lab {captured.npz}",
    "index lab {takes}",
    "study {takes}",
    "search {takes} {captured.npz}",
    "search {takes} a",
    "retrieve {takes} {captured.npz}",
    "retrieve {takes} walking",
    "train exercise a {captured.npz} -o model",
    "train form {takes} -o model",
    "train gestures {gestures}",
    "recognize {gestures.model} {captured.npz} {takes/a.npz}",
]


@pytest.mark.parametrize("line", COMMANDS)
def test_every_command_refuses_what_fits_no_input(run, line):
    for name in OPTIONS.keys() - _ANY:
        status, error = run(f"{line} {OPTIONS[name]}")
        assert status == 1 and "does not apply" in error, name
    assert not list(Path().iterdir())


def test_every_command_that_reads_recordings_is_tried():
    def readers(parser, words):
        if "--layout" in parser._option_string_actions:
            yield " ".join(words)
        for group in parser._subparsers._group_actions if parser._subparsers else ():
            for word, command in group.choices.items():
                yield from readers(command, [*words, word])

    for command in readers(parser_for([]), []):
        assert any(line.startswith(command) for line in COMMANDS), command


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("live {clip.mp4} --config {lift.passes.toml}", "passes"),
        ("watch {clip.mp4} --config {markers.colours.toml}", "colours"),
        ("recognize {gestures.model} {clip.mp4} --live --fps 240", "--fps"),
        ("recognize {gestures.model} {clip.mp4} --live --markers", "--markers"),
        ("segment {clip.mp4} -o out --config {lift.passes.toml}", "lift.passes"),
        ("face {absent.ply} --config {lift.passes.toml}", "lift.passes"),
        ("retrieve {takes} {captured.npz} -k 3", "-k"),
        ("retrieve {takes} walking --start 1", "--start"),
        ("compare {result} {lifted.trc} --capture-margin 2", "--capture-margin"),
        ("convert {result} a.trc --no-video", "--no-video"),
        ("convert {result} a.mp4 --fps 240", "--fps"),
        ("convert {markers.mp4} a.mp4 --markers --rate 10", "rate"),
        ("convert {rig.bvh} a.trc --units cm --height 1.5", "--height"),
        ("analyze {markers.mp4} --markers --method paper --config {lift.passes.toml}", "passes"),
        ("analyze {rig.amc} {markers.mp4} --fps 120", "a command of their own"),
        ("analyze {result} --start 9", "runs from 0.00 to 0.50 s"),
        ("analyze {result} --start 0.3 --end 0.1", "before the start"),
    ],
)
def test_other_options_that_would_do_nothing(run, line, named):
    status, error = run(line)
    assert status == 1 and named in error and not list(Path().iterdir())


def test_each_input_takes_what_fits_it_and_records_no_more(run):
    line = "{rig.amc} {markers.trc} {result} --fps 120 --height 1.5"
    assert run(f"analyze {line}") == (0, "")
    used = [settings_in(f"out/{name}") for name in ("rig", "markers", "result")]
    assert [one["files"]["fps"] for one in used] == [120, None, None]
    assert [one["lift"]["height"] for one in used] == [None, None, 1.5]
    assert run(f"index lab {line}") == (0, "")
    revision = lw.Library("lab").revision
    assert run(f"index lab {line}") == (0, "") and lw.Library("lab").revision == revision


def test_the_quality_is_recorded(run, models):
    assert run("analyze {clip.mp4} --quality best --no-video")[0] == 0
    assert settings_in("out")["detect"]["quality"] == "best"
    Path("a.toml").write_text('detect.quality = "finest"')
    assert '"fast" or "best"' in run("analyze {clip.mp4} --config a.toml")[1]


def test_one_config_serves_several_commands(run):
    Path("all.toml").write_text("lift.height = 1.5\nmatch.window = 1\nsegment.threshold = 9")
    assert run("analyze {result} --config all.toml") == (0, "")
    used = settings_in("out")
    assert (used["lift"]["height"], used["match"]["window"]) == (1.5, 1)
    assert used["segment"]["threshold"] == lw.SegmentOptions().threshold


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "{clip.mp4}"])
def test_a_stretch_keeps_its_times(run, kind):
    assert run(f"convert {kind} a.npz --start 0.1 --end 0.2")[0] == 0
    assert lw.read_motion("a.npz").times[[0, -1]] == pytest.approx([0.1, 0.2], abs=1e-4)


def test_slow_motion_gets_its_true_times_and_its_overlay(run):
    assert run("analyze {markers.mp4} --markers --fps 120") == (0, "")
    summary = json.loads(Path("out/summary.json").read_text())
    assert summary["duration"] == pytest.approx(0.1) and "120 frames/s" in " ".join(
        summary["notes"]
    )
    assert run("convert out a.mp4 --footage {markers.mp4}")[0] == 1
    assert run("convert out a.mp4 --footage {markers.mp4} --fps 120")[0] == 0


def test_readers_refuse_what_a_file_does_not_take(inputs):
    with pytest.raises(lw.InputError, match="units does not apply"):
        lw.read_motion(inputs / "captured.npz", units="cm")
    with pytest.raises(lw.InputError, match="up does not apply"):
        lw.read_people(inputs / "coco.json", fps=30, options=lw.ReadOptions(up="z"))
    # These stand in for what a file may lack, so one call serves files of every kind.
    assert lw.read_motion(inputs / "markers.trc", fps=120, height=1.5).duration == 0.5
