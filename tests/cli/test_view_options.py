"""What `analyze --view` gives to lifting, refuses, and says of the result."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
import recordings
import scenes
import takes
from limbwise.capture import view_inputs
from limbwise.capture.markers.render import render
from limbwise.cli import main
from limbwise.formats.video.writer import write_video

MOTION = scenes.squat(scenes.clock(4, 10), heading=0)
VIEWS = takes.views_from(MOTION, 0, 30, -30)
FILES = "a.csv --view b.csv --image-size 480x640"
VIDEOS = "a.mp4 --view b.mp4 --markers"
LENS = "size = [480, 640]\nmatrix = [[{0}, 0, 240], [0, {0}, 320], [0, 0, 1]]\n"
POSE = "rotation = [0, 0, 0]\ntranslation = [{0}, 0, 4]\n"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "other").mkdir()
    for name, view in zip(("a", "b", "other/a"), VIEWS, strict=True):
        takes.keypoint_file(folder / f"{name}.csv", MOTION, view.camera)
    for name, view, rate in (("a", VIEWS[0], 10), ("b", VIEWS[1], 5)):
        brief = scenes.squat(scenes.clock(4, rate), heading=0, knee=40)
        write_video(folder / f"{name}.mp4", render(brief, view.camera))
    recordings.openpose(folder / "frames", [[pose] for pose in recordings.filmed("coco17")])
    lw.write_motion(MOTION, folder / "motion.npz")
    lw.write_motion(MOTION, folder / "motion.csv")
    (folder / "lens.toml").write_text(f"[x]\n{LENS.format(700)}{POSE.format(1)}")
    tables = (f"[{n}]\n{LENS.format(f)}{POSE.format(f)}" for n, f in (("b", 800), ("a", 900)))
    (folder / "rig.toml").write_text("".join(tables))
    return folder


@pytest.fixture
def run(inputs, tmp_path, monkeypatch, capsys):
    """Returns what lifting was given, or else the error. `run.said` is all that was printed."""
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "here"))
    Path("link.csv").hardlink_to("a.csv")

    def run_line(line, views=VIEWS, command="analyze"):
        calls = takes.lift_as(monkeypatch, MOTION, views)
        status, printed = main([command, *line.split()]), capsys.readouterr()
        run_line.said = printed.out + printed.err
        return printed.err if status else calls and calls[0]

    return run_line


def summary():
    return json.loads(Path("out/summary.json").read_text())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.csv b.csv --view other/a.csv", "--view goes with one input, not 2"),
        ("a.csv --offset 1", "--offset needs --view"),
        ("a.csv b.csv --focal 800 --focal 900", "--focal is given more than once"),
        ("a.csv --mirrored a.csv", "--mirrored needs --view"),
        (f"{FILES} --view motion.npz", "motion.npz is in 3D already"),
        ("motion.csv --view a.csv --image-size 480x640", "motion.csv is in 3D already"),
        (f"{FILES} --view link.csv", "link.csv is given twice"),
        (f"{FILES} --view absent.mp4", "absent.mp4 does not exist"),
        (FILES + " --view b.csv" * 7, "at most 8 views"),
        (f"{FILES} --method paper", "--method paper is for a single view"),
        (f"{FILES} --offset 1 --offset 2", "--offset once for each --view (1, not 2)"),
        (f"{FILES} --offset nan", "offset, in seconds, must be"),
        (f"{FILES} --offset 3 --end 2", "b.csv: by its offset it starts at 3 s, after --end"),
        (f"{FILES} --markers", "--markers does not apply to any of the 2 views"),
        (f"{FILES} --fps 60", "--fps does not apply to any of the 2 views"),
        (f"{FILES} --fps auto --fps 60", "--fps does not apply to b.csv"),
        (f"{FILES} --units cm", "--units does not apply"),
        (f"{FILES} --person 2", "no person 2 in a.csv"),
        (f"{FILES} --focal 1 --focal 2 --focal 3", "--focal is given 3 times for 2 views"),
        (f"{FILES} --focal auto --focal 0", "b.csv: focal"),
        (f"{FILES} --focal 900 --calibration rig.toml", "either a focal length or a calibration"),
        (f"{FILES} --camera a --camera b", "--camera needs --calibration"),
        (f"{FILES} --calibration rig.toml --camera a", "--camera is given 1 time for 2 views"),
        (f"{FILES} --calibration rig.toml --camera a --camera c", "name one of the cameras"),
        (f"{FILES} --calibration rig.toml --mirrored b.csv", "only some of its views"),
        (f"{FILES} --mirrored c.csv", "c.csv is none of the views"),
        (f"{FILES} --mirrored b.csv --selfie", "either --selfie"),
        (f"{VIDEOS} --fps 240", "not filmed alike"),
        ("a.mp4 --view frames --fps 30 --layout coco17 --image-size 1920x1080", "for each view"),
    ],
)
def test_what_would_be_ignored_or_guessed_is_refused(run, line, cause):
    assert cause in run(line) and not Path("out").exists()


def test_a_view_is_never_overwritten(run):
    shutil.copy("b.csv", "other/joints.csv")
    line = "a.csv --view other/joints.csv --image-size 480x640 -o other"
    assert "joints.csv is an input" in run(line)


def test_an_option_holds_for_all_views_or_is_given_for_each(run):
    given = run(f"{FILES} --focal 800 --selfie --height 1.8 --offset -0.5")
    assert (given["focal"], given["offsets"]) == ([800, 800], [None, -0.5])
    assert (given["options"].height, given["names"]) == (1.8, ["a.csv", "b.csv"])
    assert given["views"][0].orientation.mirror and given["views"][1][0].orientation.mirror
    given = run(f"{FILES} --focal auto --focal 700 --rotate auto --rotate 90 --mirrored a.csv")
    first, (second,) = given["views"]
    assert given["focal"] == [None, 700] and second.image_size == (640, 480)
    assert (first.orientation.mirror, second.orientation.mirror) == (True, False)
    assert [one["settings"]["rotate"] for one in summary()["views"]] == [None, 90]


def test_each_view_takes_the_options_that_fit_it(run):
    given = run("a.csv --view b.mp4 --markers --image-size 480x640 --fps 20")
    assert given["views"][1][0].times[1] == pytest.approx(1 / 20)
    assert "b.mp4: Times are those of filming at 20 frames/s" in run.said


def test_a_stretch_is_on_the_first_views_clock(run):
    for offset, ends in (("auto", [0, 4]), ("0.5", [0.5, 3]), ("-0.5", [1.5, 4])):
        first, (second,) = run(f"{FILES} --start 2 --end 2.5 --offset {offset}")["views"]
        np.testing.assert_allclose([first.times[[0, -1]], second.times[[0, -1]]], [[2, 2.5], ends])


@pytest.mark.parametrize(
    ("arguments", "focals", "posed"),
    [
        ("--calibration rig.toml", [900, 800], True),
        ("--calibration rig.toml --camera b --camera a", [800, 900], True),
        ("--calibration lens.toml", [700, 700], False),
        ("--calibration rig.toml --calibration lens.toml --camera a --camera auto", [900, 700], 0),
    ],
)
def test_each_view_gets_its_calibration(run, arguments, focals, posed):
    lenses = run(f"a.csv --view b.csv {arguments}")["calibration"]
    assert [one.matrix[0, 0] for one in lenses] == focals
    assert [one.pose is not None for one in lenses] == [posed] * 2
    assert ("for a.csv and" in run.said) == (arguments == "--calibration rig.toml")


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({}, {"offset": -1.234}, "30° away, and its clock starts 1.23 s earlier"),
        ({}, {"offset": 0.5, "drift": 0.2, "start": 2}, "its clock starts 0.75 s later"),
        ({}, {"start": 1}, "b.csv counts only from 1.0 to 4.0 s"),
        ({}, dict.fromkeys(["start", "end"], float("nan")), "b.csv shares no time with the first"),
        ({}, {"standing": "too close"}, "b.csv was filmed almost in line with another view"),
        ({}, {"standing": "moved", "end": 2}, "or another, was moved, so it counts only from 0.0"),
        ({}, {"standing": "unsteady", "camera": None}, "b.csv moves throughout, so it is left out"),
        ({"standing": "unsteady"}, {"standing": "unsteady", "camera": None}, "Put a steady view"),
    ],
)
def test_how_the_views_were_joined_is_said_by_name(run, first, second, words):
    run(FILES, takes.with_changes(VIEWS[:2], first, second))
    assert words in run.said and any(words in note for note in summary()["notes"])
    page = Path("out/report.html").read_text(encoding="utf-8").partition("<script")[0]
    assert "one camera" not in page + run.said
    assert ("used alone" in page) == bool(first) and not (first and "unsteady: left" in page)


def test_the_summary_has_each_view_by_its_name_alone(run):
    run("a.csv --view other/a.csv --image-size 480x640")
    first, second = summary()["views"]
    assert (first["input"], second["input"]) == ("a.csv (view 1)", "a.csv (view 2)")
    assert (second["standing"], second["angle"], second["offset"]) == ("joined", 30, 0)
    assert second["camera"]["position"] == pytest.approx([2, 1.1, 3.464])
    assert "other/" not in Path("out/report.html").read_text(encoding="utf-8").partition("<scr")[0]
    run("out -o again")
    assert "view 2 is joined to view 1" in run.said
    run("a.csv --image-size 480x640")
    assert summary()["views"] == []


def test_no_video_leaves_out_every_views_footage(run):
    for arguments, count in (("", 2), ("--no-video", 0)):
        run(f"{VIDEOS} {arguments}")
        assert Path("out/report.html").read_bytes().count(b'<script type="application/oc') == count


def test_convert_knows_a_results_footage_by_its_name(run):
    def convert(line):
        return run(f"out drawn.mp4 --replace {line}", command="convert")

    run(VIDEOS)
    shutil.copy("b.mp4", "renamed.mp4")
    assert "--footage-view: 1 a.mp4, 2 b.mp4" in convert("--footage renamed.mp4")
    assert "b.mp4 is view 2, not 1" in convert("--footage b.mp4 --footage-view 1")
    assert "needs --footage" in convert("--footage-view 1")
    assert not convert("--footage renamed.mp4 --footage-view 2")
    drawn = Path("drawn.mp4").read_bytes()
    assert not convert("--footage b.mp4") and Path("drawn.mp4").read_bytes() == drawn
    run(f"{VIDEOS} --fps auto --fps 4")
    assert "analysed with --fps 4" in convert("--footage b.mp4")


def test_with_several_people_a_view_need_show_only_some(run, monkeypatch):
    poses = recordings.filmed("coco17")
    for name in ("pair", "other"):
        recordings.openpose(Path(name), [[pose, pose + np.array([500, 0, 0])] for pose in poses])
    real, shown = takes.lift_as, []

    def lift_as(*arguments):
        """It finds the first person in the further view, and no other."""
        calls, lift = real(*arguments), view_inputs.lift

        def choosy(views, *others, **named):
            shown.append(views[0])
            if views[0] is not shown[0]:
                raise lw.InputError("other is not of the same take")
            return lift(views, *others, **named)

        monkeypatch.setattr(view_inputs, "lift", choosy)
        return calls

    monkeypatch.setattr(takes, "lift_as", lift_as)
    line = "pair --view other --fps 30 --layout coco17 --image-size 1920x1080 --person all"
    run(line)
    assert run.said.count("This person was not found in other") == 1
    page = Path("out/person_2/report.html").read_text(encoding="utf-8").partition("<script")[0]
    assert "from the first view alone" in page and "one camera" not in page
    assert "other is not of the same take" in run(f"{line} -o none") and not Path("none").exists()
