"""What a folder or a manifest says of each recording."""

import os

import pytest

import limbwise as lw
from limbwise.analysis.studies import cells, manifest
from limbwise.analysis.studies.visits import in_order
from studies import touched

CLEAN = """\
file,participant,visit,date,height,weight
a/one.c3d,P01,pre,2024-01-25,1.78,72.5
a/two.c3d,P01,post,2024-03-04,1.78,1072.0
"""
SAVED_OTHERWISE = [
    "\N{BYTE ORDER MARK}" + CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    "Knee study\nFile,study.xlsx\n,,,\n" + CLEAN.replace("\n", ",\n,,\n"),
    "sep=;\n" + CLEAN.replace(",", ";").replace("72.5", "72,5").replace("1072.0", "1.072,0"),
    CLEAN.replace(",", "\t").replace("1.78", "1,78"),
    CLEAN.replace(
        "file,participant,visit,date,height", ' File name,Subject ID,Session,DATE,"Height\n(cm)"'
    ).replace("1.78", "178"),
    CLEAN.replace("2024-01-25", "25/01/2024").replace("2024-03-04", "04/03/2024"),
    CLEAN.replace("2024-01-25", "1/25/24").replace("2024-03-04", "3/4/24 9:30 AM"),
    CLEAN.replace("2024-01-25", "25-Jan-24").replace("2024-03-04", '"March 4th, 2024"'),
    CLEAN.replace("P01,post", "p01 ,post").replace("04,1.78", "04,n/a"),
]


def study_of(folder, text):
    touched(folder, "a/one.c3d", "a/two.c3d")
    (folder / "list.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return lw.Study(folder / "list.csv", folder / "out")


def columns(study, *names):
    return [tuple(row[name] for name in names) for row in study.recordings]


@pytest.mark.parametrize("text", SAVED_OTHERWISE)
def test_a_manifest_reads_alike_however_it_was_saved(text, tmp_path):
    clean = study_of(tmp_path, CLEAN)
    assert columns(clean, "recording", "visit_number", "date", "height", "weight") == [
        ("a/one", "1", "2024-01-25", "1.78", "72.5"),
        ("a/two", "2", "2024-03-04", "1.78", "1072.0"),
    ]
    assert study_of(tmp_path, text).recordings == clean.recordings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,date\na/one.c3d,01/02/2024", "2024-01-02 or 2024-02-01"),
        ("name,date\na/one.c3d,2024-01-02", "heading file"),
        ("file,visit\n", "lists no recording"),
        ("file,Visit,visit\na/one.c3d,1,2", "two columns"),
        ('file,note\na/one.c3d,"stiff\na/two.c3d,well', "line 2: a quote"),
        ("file,note\na/one.c3d,Zoë".encode("cp1252"), "line 2 is not UTF-8"),
        ("file" + ",x" * 501, "500 columns"),
    ],
)
def test_a_manifest_that_is_unclear_is_refused_by_its_cause(text, cause, tmp_path):
    with pytest.raises(lw.InputError, match=cause):
        study_of(tmp_path, text)


def test_a_manifest_has_a_limit_of_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "MAX_ROWS", 1)
    with pytest.raises(lw.InputError, match="over 1 rows"):
        study_of(tmp_path, CLEAN)


def test_columns_of_the_users_own_are_not_taken_for_ours(tmp_path):
    study = study_of(
        tmp_path, "file,view,side,distance,person\na\\one.c3d,front,left,3,Ann\n,,,,Bo"
    )
    assert columns(study, "view", "manifest_side", "distance", "participant") == [
        ("front", "left", "3", "Ann")
    ]
    assert study.notes == ["Passed over, as they name no file: line 3."]


def test_heights():
    same = ["1.78", "1,78 m", "178", "178cm", "1780"]
    assert {cells.height_in(text) for text in same} == {1.78}
    assert {cells.height_in(text) for text in ("5'10\"", "5 ft 10 in", "70 inches")} == {1.778}
    assert cells.height_in("70", "in") == 1.778
    for text, unit in (("70", None), ("5.10", None), ("5.10", "ft"), ("178", "m"), ("tall", None)):
        with pytest.raises(lw.InputError, match="not a person's height"):
            cells.height_in(text, unit)


@pytest.mark.parametrize(
    "labels",
    ["pre mid post follow-up", "baseline 2w 6_weeks 3months 1yr", "T0 T2 T10", "pre post1 post2"],
)
def test_visits_names_tell_their_order(labels):
    assert in_order(dict.fromkeys(labels.split()[::-1], "")) == (labels.split(), True)


@pytest.mark.parametrize("labels", ["spring autumn", "pre1 post1 pre2", "pre post 6w", "V2 week1"])
def test_names_that_do_not_tell_keep_their_order(labels):
    assert in_order(dict.fromkeys(labels.split(), "")) == (labels.split(), False)


def test_dates_overrule_names_and_tell_visits_of_one_name_apart(tmp_path):
    rows = [("post", "2024-01-01"), ("check", "2024-03-01"), ("check", "2024-02-01"), ("post", "")]
    text = "file,participant,visit,date\n" + "".join(f"a/one.c3d,P,{v},{d}\n" for v, d in rows)
    assert columns(study_of(tmp_path, text), "recording", "visit_number") == [
        ("a/one", "1"),
        ("a/one-2", "3"),
        ("a/one-3", "2"),
        ("a/one-4", "1"),
    ]


def test_folders_are_participants_and_visits_and_names_keep_conditions_apart(tmp_path):
    touched(tmp_path, "P1/post/trial1.c3d", "P1/post/trial1.trc", "P1/pre/P1_fast_trial2.c3d")
    touched(tmp_path, "P1/pre/shod/IMG_0042.c3d", "P2/2024-05-01/a_20kg.c3d", "loose.c3d", "a.docx")
    touched(tmp_path, "old/.study/x", "old/recordings/a.c3d")
    study = lw.Study(tmp_path)
    assert columns(study, "recording", "participant", "visit_number", "date", "condition") == [
        ("P1/pre/P1_fast_trial2", "P1", "1", "", "fast"),
        ("P1/pre/shod/IMG_0042", "P1", "1", "", "shod"),
        ("P1/post/trial1_c3d", "P1", "2", "", ""),
        ("P1/post/trial1_trc", "P1", "2", "", ""),
        ("P2/2024-05-01/a_20kg", "P2", "1", "2024-05-01", "a 20kg"),
        ("loose", "", "", "", ""),
    ]
    assert [note.rpartition(": ")[2] for note in study.notes] == ["a.docx.", "loose."]


def test_a_pattern_reads_names_and_joins_views(tmp_path):
    touched(tmp_path, "acl/S1_pre_a.mp4", "acl/S1_pre_b.mp4", "acl/S1_post_a.mp4", "acl/notes.mp4")
    study = lw.Study(tmp_path, pattern="{group}/{participant}_{visit}_{view}")
    assert columns(study, "group", "participant", "visit", "file", "view_2") == [
        ("acl", "S1", "pre", "acl/S1_pre_a.mp4", "acl/S1_pre_b.mp4"),
        ("acl", "S1", "post", "acl/S1_post_a.mp4", ""),
    ]
    assert study.notes == ["Passed over, as they do not fit the pattern: acl/notes.mp4."]
    with_suffix = lw.Study(tmp_path, pattern="{group}/{participant}_{visit}_{view}.*")
    assert with_suffix.notes == study.notes
    for pattern, cause in (("participant", "braces"), ("{a}{b}", "between"), ("x/{a}", "fits no")):
        with pytest.raises(lw.InputError, match=cause):
            lw.Study(tmp_path, pattern=pattern)


def test_the_manifest_that_is_written_gives_the_same_study_and_then_rules(tmp_path):
    touched(tmp_path, "=Zoë/pre/a.c3d", "=Zoë/6 weeks/a.c3d", "=Zoë/post/a.c3d")
    study = lw.Study(tmp_path)
    study.write_manifest(tmp_path / "manifest.csv")
    assert "'=Zoë" in (tmp_path / "manifest.csv").read_text("utf-8")
    with pytest.raises(lw.InputError, match="exists"):
        study.write_manifest(tmp_path / "manifest.csv")
    again = lw.Study(touched(tmp_path, "new.c3d"))
    assert again.recordings == study.recordings
    assert columns(again, "visit") == [("pre",), ("6 weeks",), ("post",)]
    assert again.notes == ["Passed over, as the manifest does not list them: new.c3d."]


def test_what_is_no_study_is_refused(tmp_path):
    os.mkdir(tmp_path / "empty")
    touched(tmp_path, "a.c3d", "a.xlsx")
    causes = {
        "empty": "holds no",
        "a.c3d": "limbwise analyze",
        "a.xlsx": "as CSV",
        "b": "not exist",
    }
    for name, cause in causes.items():
        with pytest.raises(lw.InputError, match=cause):
            lw.Study(tmp_path / name)


def test_a_quantity_in_a_name_is_no_trial_number(tmp_path):
    conditions = {
        "load20_1": "load20",
        "load60_1": "load60",
        "load60_2": "load60",
        "squat_20_kg": "squat 20 kg",
        "squat_60_kg_2": "squat 60 kg",
        "speed0.8": "speed0.8",
        "run_1.2ms_3": "run 1.2ms",
        "s1_jump_1": "s jump",
        "s1_jump_2": "s jump",
        "Video 2024-03-01 at 10.15.00": "",
        "hop 1.3.2024": "hop",
    }
    study = lw.Study(touched(tmp_path, *(f"P1/pre/{name}.mp4" for name in conditions)))
    found = {row["recording"]: row["condition"] for row in study.recordings}
    assert found == {f"P1/pre/{name}": condition for name, condition in conditions.items()}


def test_visits_before_day_zero_and_in_fractions(tmp_path):
    visits = ["day -7", "day 0", "day-3", "12 weeks", "0.5 y", "1 y", "1,5 years"]
    study = lw.Study(touched(tmp_path, *(f"P1/{visit}/a.mp4" for visit in visits)))
    assert [(row["visit"], row["visit_number"]) for row in study.recordings] == [
        (visit, str(number)) for number, visit in enumerate(visits, start=1)
    ]
