import numpy as np
import pandas as pd
import pytest

import limbwise as lw
import scenes
from limbwise.formats.csv.writer import write_angles, write_joints


@pytest.fixture(scope="module")
def lifted():
    """Uneven times, a knee that is hidden for a moment, and a wrist that is never seen."""
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.05, 70))
    keypoints = scenes.film(scenes.squat(times))
    keypoints.xy[30:36, lw.JOINTS.index("left_knee")] = np.nan
    keypoints.xy[:, lw.JOINTS.index("right_wrist")] = np.nan
    return lw.lift(keypoints)


def test_data_frames_hold_what_the_csv_files_do(lifted, tmp_path):
    write_joints(lifted, tmp_path / "joints.csv")
    angles = lw.clinical_angles(lifted)
    write_angles(lifted, angles, lw.angle_margins(lifted), tmp_path / "angles.csv")
    for table in ("joints", "angles"):
        frame, stored = lifted.to_pandas(table), pd.read_csv(tmp_path / f"{table}.csv", index_col=0)
        assert frame.index.name == "time" and np.array_equal(frame.index, lifted.times)
        assert list(frame) == list(stored)
        np.testing.assert_allclose(*(x.select_dtypes("number") for x in (frame, stored)), atol=0.01)
    assert frame["left_knee_flexion_status"].iloc[[0, 32]].tolist() == ["seen", "inferred"]
    with pytest.raises(lw.InputError, match="joints"):
        lifted.to_pandas("bones")


@pytest.mark.parametrize("ending", ["", "s"])
def test_the_dataset_has_movements_layout_with_true_times_and_gaps(lifted, ending):
    data = lifted.to_xarray("ann", plural=bool(ending))
    assert data.position.dims == ("time", "space", f"keypoint{ending}", f"individual{ending}")
    assert np.array_equal(data.time, lifted.times) and "fps" not in data.attrs
    person = data.sel({f"individual{ending}": "ann"})
    knee, wrist = (person.sel({f"keypoint{ending}": n}) for n in ("left_knee", "right_wrist"))
    assert np.array_equal(knee.position, lifted.joint("left_knee"))
    assert knee.confidence[[0, 32]].values.tolist() == [1, 0.5] and (knee.margin > 0).all()
    assert wrist.position.isnull().all() and wrist.confidence.isnull().all()


@pytest.mark.movement
def test_the_movement_package_takes_the_dataset(lifted):
    from movement import kinematics
    from movement.validators.datasets import ValidPosesInputs

    data = lifted.to_xarray()
    ValidPosesInputs.validate(data)
    velocity = kinematics.compute_velocity(data.position).values[..., 0].transpose(0, 2, 1)
    np.testing.assert_allclose(velocity, np.gradient(lifted.positions, lifted.times, axis=0))


def test_editing_a_conversion_leaves_the_motion_alone():
    motion = scenes.squat(scenes.clock(1, 30000 / 1001))
    frame, data = motion.to_pandas(), motion.to_xarray()
    frame.iloc[0, 0] = data.position.values[:] = 99
    assert motion.positions.max() < 2 and data.fps == pytest.approx(29.97, abs=1e-3)


def test_descriptions_say_what_is_unsure_and_keep_names_as_text(lifted):
    assert repr(scenes.squat()) == "<Motion: 76 frames, 2.50 s, 18 joints, 30 frames/s>"
    for fact in ("uneven steps", "inferred", "6% missing", "height assumed 1.70 m"):
        assert fact in repr(lifted) and fact in lifted._repr_html_()
    odd = lw.Motion(np.zeros((1, 1, 3)), ["<script>$x$"], [0])
    assert repr(odd) == "<Motion: 1 frame, 0.00 s, 1 joint>"
    assert "&lt;script&gt;" in odd._repr_html_() and "$x$" not in odd._repr_html_()


def test_the_plot_draws_seen_stretches_solid_and_inferred_ones_dotted(lifted):
    figure = lifted.plot(["left_knee_flexion", "elbow_flexion"], poses=[0.5, 1])
    *poses, knee, elbow = figure.axes
    assert len(poses) == 2 and "right elbow flexion was not seen" in elbow.get_title("left")
    curves = {line.get_linestyle(): line.get_ydata() for line in knee.lines}
    angle = lw.clinical_angles(lifted)["left_knee_flexion"]
    assert curves["-"][10] == angle[10] and np.isnan(curves["-"][32])
    assert curves[":"][32] == angle[32] and np.isnan(curves[":"][10])
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_plot_picks_what_moves_and_refuses_what_it_cannot_draw():
    squat = scenes.squat()
    titles = [axes.get_title("left") for axes in squat.plot(poses=0).axes]
    assert len(titles) == 4 and "Knee flexion" in titles and "Elbow flexion" not in titles
    assert len(squat.between(0, 0).plot("knee_flexion").axes) == 2
    for arguments in ({"angles": "knee"}, {"poses": -1}, {"poses": [9.0]}, {"poses": 1.5}):
        with pytest.raises(lw.InputError):
            squat.plot(**arguments)
    with pytest.raises(lw.InputError, match="no pose or angle"):
        lw.Motion(squat.positions * np.nan, lw.JOINTS, squat.times).plot()
