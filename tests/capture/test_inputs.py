import numpy as np
import pytest

import limbwise as lw
import scenes

GOOD = {
    "xy": np.full((3, 12, 2), 50.0),
    "names": lw.JOINTS[:12],
    "times": [0, 1, 2],
    "image_size": (640, 480),
}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"xy": np.zeros((3, 17, 2))}, r"shape \(3, 17, 2\), expected \(3, 12, 2\)"),
        ({"xy": np.full((3, 12, 2), 0.5)}, "fractions"),
        ({"xy": np.full((3, 12, 2), np.inf)}, "infinite"),
        ({"xy": "text"}, "not an array of numbers"),
        ({"names": ["LKnee", *lw.JOINTS[:11]]}, "unknown keypoint 'LKnee'.*left_knee"),
        ({"names": ["nose"] * 12}, "repeated"),
        ({"names": "coco17"}, "one name for each joint"),
        ({"names": None}, "one name for each joint"),
        ({"times": [0, 1, 1]}, "frame 2 is not after frame 1"),
        ({"times": [0, np.nan, 1]}, "frame 1"),
        ({"times": []}, "no frames"),
        ({"image_size": (0, 480)}, "image_size"),
        ({"confidence": np.full((3, 12), 80)}, "0 to 1"),
    ],
)
def test_bad_keypoints_name_the_cause(change, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.Keypoints(**GOOD | change)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"height": 180}, "metres"),
        ({"height": "tall"}, "metres"),
        ({"focal": 26}, "pixels"),
        ({"focal": np.nan}, "pixels"),
        ({"method": "best"}, "learnt"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.lift(scenes.film(scenes.squat()), **arguments)


def test_keypoints_of_nobody_are_refused():
    with pytest.raises(ValueError, match="no frame shows a person"):
        lw.lift(lw.Keypoints(**GOOD | {"xy": np.full((3, 12, 2), np.nan)}))


def test_masked_values_are_missing():
    xy = np.ma.masked_array(GOOD["xy"], mask=np.arange(72).reshape(3, 12, 2) < 2)
    assert np.isnan(lw.Keypoints(**GOOD | {"xy": xy}).xy).sum() == 2


def test_runtime_settings_are_checked():
    with pytest.raises(lw.InputError, match="threads"):
        lw.set_threads(-1)
    with pytest.raises(lw.InputError, match="baseline"):
        lw.set_vector_level("avx9")


def test_settings_file(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_bytes(
        b'\xef\xbb\xbf[lift]\r\nheight = 1.8\r\n[markers]\r\ncolours = ["#FF8000"]\r\n'
    )
    settings = lw.Settings.read(path)
    assert settings.lift == lw.LiftOptions(height=1.8)
    assert settings.markers.colours == ("#FF8000",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[lift]\nhieght = 1.8", "unknown .lift. setting 'hieght'; there are height"),
        ("height = 1.8", "unknown table 'height'"),
        ("lift = 3", "must be a table"),
        ("[lift]\nheight = true", "must be a number"),
        ("[lift]\niterations = 2.5", "whole number"),
        ("[markers]\ncolours = ['red']", "#ff8000"),
        ("[lift", "not TOML"),
        ("a = " + "[" * 5000, "not TOML"),
        ("#" * 2_000_000, "over 1 MB"),
    ],
    ids=range(9),
)
def test_bad_settings_name_the_cause(tmp_path, text, cause):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(lw.InputError, match=cause):
        lw.Settings.read(tmp_path / "settings.toml")
