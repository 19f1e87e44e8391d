"""Inputs that once crashed, warned or were misread, and a check that the fuzzers still run."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
import recordings
import scenes
from fuzz import seeds
from fuzz.edits import edited_archive
from fuzz.targets import TARGETS, seeds_of
from limbwise.analysis.indexing import stored_options
from limit_cases import WALK, read_people
from recordings import saved

pytestmark = pytest.mark.filterwarnings("error")
DATA = Path(__file__).parents[1] / "data"


def changed(source, target, **arrays):
    with np.load(source) as old:
        return saved(target, edited_archive({**old, **arrays}, b""))


@pytest.fixture(scope="module")
def lifted(tmp_path_factory):
    path = tmp_path_factory.mktemp("lifted") / "walk.npz"
    lw.write_motion(lw.lift(scenes.film(WALK)), path)
    return path


@pytest.mark.parametrize("name", [name for name, target in TARGETS.items() if target.read])
def test_a_fuzzer_starts_from_inputs_that_load(name, tmp_path):
    inputs = seeds_of(name, tmp_path)
    assert inputs
    for number, seed in enumerate(inputs):
        (folder := tmp_path / str(number)).mkdir()
        TARGETS[name].read(folder, seed)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"camera_translation": [1e308] * 3}, "out of range"),
        ({"camera_rotation": np.full((3, 3), np.nan)}, "out of range"),
        ({"camera_matrix": np.diag([1e308, 1e308, 1])}, "camera matrix"),
        ({"times": WALK.times + 1j}, "no array of real numbers"),
        ({"version": np.inf}, "damaged"),
    ],
)
def test_a_motion_with_impossible_arrays_is_refused(lifted, tmp_path, arrays, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.read_motion(changed(lifted, tmp_path / "a.npz", **arrays))


def test_a_single_number_may_be_stored_in_a_list(lifted, tmp_path):
    motion = lw.read_motion(changed(lifted, tmp_path / "a.npz", camera_focal_spread=[0.25]))
    assert motion.camera.focal_spread == 0.25


@pytest.mark.parametrize("name", ["input_means", "ranges", "tolerances"])
@pytest.mark.parametrize("value", [1e-320, 1e308])
def test_a_form_model_of_extreme_numbers_still_scores(tmp_path, name, value):
    with np.load(DATA / "form-1.npz") as old:
        path = changed(DATA / "form-1.npz", tmp_path / "a.npz", **{name: 0 * old[name] + value})
    with suppress(lw.InputError):
        assert 0 <= lw.FormModel.load(path).score(WALK).score <= 1


@pytest.mark.parametrize("far", [3.4e38, 1e99, 1e308])
def test_a_keypoint_far_beyond_any_picture_is_missing(tmp_path, far):
    poses = recordings.filmed("coco17", 0.2)
    poses[2, 9, :2] = far
    people = [poses, np.add(poses, [400, 0, 0])]
    content = [
        {"image_id": frame, "keypoints": pose.ravel().tolist()}
        for person in people
        for frame, pose in enumerate(person)
    ]
    for person in read_people(saved(tmp_path / "a.json", json.dumps(content))):
        assert np.argwhere(person.confidence == 0).tolist() == [
            [2, person.names.index("left_wrist")]
        ]


def test_a_turn_too_large_to_compute_is_refused(tmp_path):
    head, _, row = recordings.bvh()[0].rstrip().rpartition("\n")
    values = row.split()
    values[4] = "1e23"
    with pytest.raises(lw.InputError, match="turns or moves by over 1e15"):
        lw.read_motion(saved(tmp_path / "a.bvh", f"{head}\n{' '.join(values)}\n"))


def test_c3d_frames_that_start_in_the_header_are_refused(tmp_path):
    content = bytearray(seeds.c3d(tmp_path)[0])
    content[16:18] = bytes(2)
    with pytest.raises(lw.InputError, match="start before its header ends"):
        lw.read_motion(saved(tmp_path / "a.c3d", content))


@pytest.mark.parametrize("lens", ["1", '{"size": [8, 8]}'])
def test_a_kept_lens_that_is_damaged_is_refused(lens):
    with pytest.raises(lw.InputError, match="damaged"):
        stored_options.deserialize(f'{{"calibration": {lens}}}')


@pytest.mark.parametrize("setting", ["lift.height", "files.fps"])
def test_a_setting_too_large_for_a_float_is_refused(tmp_path, setting):
    with pytest.raises(lw.InputError, match="must be a number"):
        lw.Settings.read(saved(tmp_path / "a.toml", f"{setting} = {'9' * 400}"))


def test_an_stl_vertex_too_large_for_its_format_is_refused(tmp_path):
    corners = "vertex 1e99 0 0\nvertex 1 0 0\nvertex 0 1 0"
    text = f"solid a\nfacet normal 0 0 1\nouter loop\n{corners}\nendloop\nendfacet\nendsolid a\n"
    with pytest.raises(lw.InputError, match="infinite"):
        lw.read_scan(saved(tmp_path / "a.stl", text))


def test_a_spreadsheets_error_in_the_first_point_is_no_comment(tmp_path):
    with pytest.raises(lw.InputError, match="line 2: '#DIV/0!' is not a number"):
        lw.read_scan(saved(tmp_path / "a.csv", "x,y,z\n#DIV/0!,1,2\n3,4,5\n"))


def test_points_with_fewer_cells_than_their_header_are_refused(tmp_path):
    with pytest.raises(lw.InputError, match="line 2: the row is cut off"):
        lw.read_scan(saved(tmp_path / "a.csv", "id,x,y,z\n1,2,3\n"))


def test_complex_depths_are_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.full((4, 4), 1 + 1j))
    with pytest.raises(lw.InputError, match="complex"):
        lw.read_scan(tmp_path / "a.npy", (50, 50, 2, 2))


def test_text_beyond_unicode_in_an_archive_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", format=np.array(0x110000, "<u4").view("<U1"), version=1)
    with pytest.raises(lw.InputError, match="not Unicode"):
        lw.read_motion(tmp_path / "a.npz")


def test_a_cut_off_c3d_whose_rotations_start_early_is_refused(tmp_path):
    content = bytearray(seeds.c3d(tmp_path)[0][:1712])
    content[content.index(b"DATA_START", content.index(b"ROTATION")) + 14] = 0
    with pytest.raises(lw.InputError, match="cut off in frame 1"):
        lw.read_motion(saved(tmp_path / "a.c3d", content))
