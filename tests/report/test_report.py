"""What a report holds. test_report_in_browser.py opens it."""

import base64
import csv
import json
import re

import numpy as np
import pytest

import limbwise as lw
import recordings
import scenes
from limbwise.analysis.pipeline import Job, analyze
from limbwise.analysis.settings import Settings
from limbwise.batch_analysis import analyze_many
from limbwise.body import mannequin
from limbwise.capture.detection import Person
from limbwise.capture.input_options import InputOptions
from limbwise.cli import main
from limbwise.formats.video.preview import Preview, PreviewMaker
from limbwise.report import curves, packing
from limbwise.report.account import Account
from limbwise.report.footage import skeleton_on_footage
from limbwise.report.headlines import headlines
from limbwise.support import formatting
from measured import set_of
from rotating import rotations


def report_on(motion, folder, **job):
    lw.write_motion(motion, folder / "take.npz")
    analyze(folder / "take.npz", folder / "out", Job(**job))
    return parts_of(folder / "out")


def parts_of(folder):
    """The text that needs no script, and the scripts' data."""
    page = (folder / "report.html").read_text(encoding="utf-8")
    markup, data = re.search(
        r'<body>(.*?)<script [^>]*id="data">(.*?)</script>', page, re.S
    ).groups()
    return " ".join(re.sub("<[^>]*>", " ", markup).split()), json.loads(data)


def unpacked(entry):
    values = np.frombuffer(base64.b64decode(entry["packed"]), f"<{entry['type']}")
    return np.where(values == -32768, np.nan, values * entry["step"]) if "step" in entry else values


def test_measures_reach_the_page_the_summary_the_table_and_the_terminal(tmp_path, capsys):
    lw.write_motion(mannequin.routine(squats=(110, 100, 90)), tmp_path / "take.npz")
    assert main(["analyze", str(tmp_path / "take.npz"), "-o", str(tmp_path)]) == 0
    text, _ = parts_of(tmp_path)
    assert re.search(
        ": 3 repetitions in .* flexion, most bent left 100°, right 100°.* Cadence 1[01]", text
    )
    assert "flexion, most bent: left 100°, right 100°" in capsys.readouterr().out
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["version"] == 1 and summary["measures"]["sets"][0]["count"] == 3
    with (tmp_path / "repetitions.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["exercise"] for row in rows} == {summary["measures"]["sets"][0]["exercise"] or ""}
    np.testing.assert_allclose([float(row["peak"]) for row in rows], [110, 100, 90], atol=2)


def test_a_stiff_knee_shows_beside_the_other(tmp_path, capsys):
    times = scenes.clock(7.5)
    stiff = mannequin.squatting(times, knee=80)["knee_flexion"]
    motion = mannequin.pose(times, mannequin.squatting(times) | {"left_knee_flexion": stiff})
    lw.write_motion(motion, tmp_path / "take.npz")
    assert main(["analyze", str(tmp_path / "take.npz"), "-o", str(tmp_path)]) == 0
    told = "left 80°, right 105°"
    assert f"bent: {told} (mean of 3, least bent left 4°, right 4°)" in capsys.readouterr().out
    assert told in parts_of(tmp_path)[0]
    first = lw.measure(motion).sets[0].repetitions[0]
    assert first.most == first.sides["right"].most and first.side is None


def test_an_earlier_table_of_repetitions_goes_but_a_users_own_stays(tmp_path):
    table = tmp_path / "out" / "repetitions.csv"
    report_on(scenes.squat(scenes.clock(5)), tmp_path)
    assert table.exists()
    text, _ = report_on(scenes.walk(), tmp_path)
    assert not table.exists() and "Repetition" not in text
    table.write_text("my own notes")
    with pytest.raises(lw.InputError, match=r"repetitions\.csv was not written"):
        report_on(scenes.walk(), tmp_path)
    assert table.read_text() == "my own notes"


@pytest.mark.parametrize("name", ["summary.json", "report.html", "person_1/summary.json"])
def test_an_input_where_a_result_would_go_is_kept(name, tmp_path):
    source = tmp_path / name
    source.parent.mkdir(exist_ok=True)
    source.write_text("the user's")
    with pytest.raises(lw.InputError, match="is an input"):
        analyze(source, tmp_path, Job(input=InputOptions(person=None if "/" in name else 1)))
    assert source.read_text() == "the user's"


def test_leading_numbers_do_not_average_different_unnamed_movements_or_sides():
    ends = [("left", 0, -50), ("left", 100, 0), ("right", 90, 0), ("left", 100, 0)]
    sets = [
        set_of(None, 3, 7 * i, angle="shoulder_flexion", side=side, most=most, least=least)
        for i, (side, most, least) in enumerate(ends)
    ]
    found = headlines(Account(lw.Measures(sets=tuple(sets))), {"form": None, "gestures": None})
    assert [(lead.title, lead.value) for lead in found if "shoulder" in lead.title] == [
        ("Left shoulder flexion, highest", "100°"),
        ("Left shoulder flexion, lowest", "\N{MINUS SIGN}50°"),
        ("Right shoulder flexion, highest", "90°"),
    ]


@pytest.mark.parametrize("person", [1, None])
def test_a_folder_for_sharing_keeps_no_earlier_footage(person, marker_video, tmp_path):
    analyze(marker_video[0], tmp_path / "out" / "person_2", Job(input=InputOptions(markers=True)))
    with pytest.raises(lw.InputError, match=r"person_2.report\.html holds footage"):
        report_on(scenes.walk(), tmp_path, input=InputOptions(person=person), video=False)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["person_2"]


def test_a_resumed_batch_redoes_a_folder_that_another_run_wrote(tmp_path):
    paths = [tmp_path / name for name in ("a.npz", "b.npz", "other.npz")]
    for path in paths:
        lw.write_motion(scenes.walk(scenes.clock(0.5)), path)
    next(analyze_many(paths[:2], tmp_path / "out"))
    analyze(paths[2], tmp_path / "out" / "a")
    (result,) = dict(analyze_many(paths[:2], tmp_path / "out"))[paths[0]]
    assert result.summary["input"] == "a.npz"


def test_the_summary_names_no_folder(tmp_path):
    skeleton, motion, _ = recordings.acclaim()
    (tmp_path / "Ann").mkdir()
    paths = {"files": {"skeleton": recordings.saved(tmp_path / "Ann/02.asf", skeleton), "fps": 30}}
    job = Job(input=InputOptions(settings=Settings().updated(paths)))
    analyze(recordings.saved(tmp_path / "Ann/take.amc", motion), tmp_path / "out", job)
    text = (tmp_path / "out" / "summary.json").read_text()
    assert '"02.asf"' in text and "Ann" not in text


def test_shoulder_rotation_has_the_first_chart_where_it_leads(tmp_path):
    text, data = report_on(rotations(80), tmp_path)
    assert text.index("Shoulder rotation") < text.index("Elbow flexion")
    assert len(data["charts"]) == len(report_on(scenes.walk(), tmp_path)[1]["charts"]) + 1


def test_one_frame_leads_with_no_range_and_an_empty_motion_is_refused(tmp_path):
    pose = scenes.squat().between(1, 1)
    assert "0° range" not in report_on(pose, tmp_path)[0]
    with pytest.raises(lw.InputError, match="no joint is known"):
        report_on(lw.Motion(pose.positions * np.nan, lw.JOINTS, pose.times), tmp_path)


def test_it_says_what_was_not_seen(tmp_path):
    keypoints = scenes.film(scenes.squat(scenes.clock(4)))
    keypoints.xy[30:60, 4] = keypoints.xy[:, 8:14] = np.nan
    text, data = report_on(lw.lift(keypoints), tmp_path)
    assert "Never seen: left knee" in text and "Knee flexion not seen not seen" in text
    assert "inferred from the rest of the body: left wrist, for 25%" in text
    assert "assume a person 1.70 m tall" in text and "--height" not in text
    hidden = [unpacked(c["status"])[45] for chart in data["charts"] for c in chart["curves"]]
    assert hidden.count(lw.Status.INFERRED) == 1


def test_without_video_there_is_no_picture_and_no_path(marker_video, tmp_path):
    arguments = ["analyze", str(marker_video[0]), "--markers", "--no-video", "-o", str(tmp_path)]
    assert main(arguments) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert parts_of(tmp_path)[1]["footage"] == []
    assert 'id="video"' not in page and "<video" not in page[: page.index("<script")]
    assert str(tmp_path.parent) not in page


def test_everyone_shares_one_encoding(models, shared, tmp_path, monkeypatch):
    finish, made = PreviewMaker.finish, []
    monkeypatch.setattr(PreviewMaker, "finish", lambda own: made.append(finish(own)) or made[-1])
    job = Job(input=InputOptions(person=None))
    results = analyze(shared / "video/two_people.mp4", tmp_path, job)
    assert len(made) == 1 and len(results) > 1
    for result in results:
        assert base64.b64encode(made[0].mp4) in (result.folder / "report.html").read_bytes()


@pytest.mark.parametrize("moves", [False, True])
def test_the_skeleton_stays_on_the_person_whether_or_not_the_camera_moves(moves):
    keypoints = scenes.changed(scenes.film(scenes.walk()), camera_moves=moves)
    rows = list(range(0, len(keypoints), 2))
    found = skeleton_on_footage(
        lw.lift(keypoints), Person(1, 1, keypoints, Preview(b"", rows, True))
    )
    misses = unpacked(found["joints"]).reshape(len(rows), -1, 2) - keypoints.xy[rows]
    assert np.abs(misses).mean() < 3 and found["times"].tolist() == keypoints.times[rows].tolist()


def test_only_the_matching_stretch_of_a_library_entry_is_taken(tmp_path):
    library, whole = lw.Library(), mannequin.routine()
    library.add(lw.Motion(whole.positions, whole.names, whole.times + 100), "routine")
    scene = report_on(whole.between(4.6, 7.1), tmp_path, library=library)[1]["figure"]
    times = np.concatenate([unpacked(body["times"]) for body in scene["bodies"]])
    assert 104 < times.min() < times.max() < 110
    for piece in scene["companions"]:
        own = unpacked(scene["bodies"][piece["body"]]["times"])
        assert own[0] <= piece["playing"][0] < piece["playing"][1] <= own[-1]


@pytest.mark.parametrize(("minutes", "fps", "rate"), [(1, 240, 240), (10, 60, 30), (60, 30, 15)])
def test_long_recordings_are_thinned_without_hiding_what_was_inferred(minutes, fps, rate):
    times = np.arange(60 * minutes * fps) / fps
    assert (stride := curves.stride_of(times)) == fps / rate
    status = np.full(len(times), lw.Status.SEEN, np.uint8)
    status[101] = lw.Status.INFERRED
    assert np.flatnonzero(curves.worst_status(status, stride) != 2).tolist() == [101 // stride]


def test_packing_keeps_gaps_and_large_values():
    for values in ([1.23, np.nan, -7.0], [1e5, np.nan, -3e4]):
        found = unpacked(packing.rounded(np.array(values), 0.1))
        np.testing.assert_allclose(found, values, atol=0.05, rtol=1e-4)


def test_wording():
    names = ["left_hip_flexion_pelvis", "pelvis_tilt", "right_knee_valgus"]
    wanted = "left hip flexion against the pelvis, pelvic tilt, right knee valgus"
    assert formatting.in_words(names) == wanted
    assert [formatting.clock(time) for time in (0, 59.97, 65.31)] == ["0:00.0", "1:00.0", "1:05.3"]
    assert [formatting.degrees(-0.2), formatting.plus_minus(0.2)] == ["0°", "±1"]
    assert formatting.clock(1.7e9 + 0.5) == "22:13:20.5"
    assert formatting.listing(["a", "b", "c"]) == "a, b and c"
