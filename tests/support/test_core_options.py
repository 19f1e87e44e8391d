"""The core holds the defaults and ranges of the options that it uses."""

import numpy as np
import pytest

import limbwise as lw


@pytest.mark.parametrize(
    ("kind", "name", "value", "allowed"),
    [
        (lw.LiftOptions, "passes", 2.0, "a whole number from 1 to 4"),
        (lw.LiftOptions, "longest_gap", None, "a number from 0 to 60"),
        (lw.LiftOptions, "method", "Paper", "one of learnt, paper"),
        (lw.MatchOptions, "max_distance", float("nan"), "a number from 0 to 180"),
        (lw.MatchOptions, "mirror", 1, "true or false"),
        (lw.SegmentOptions, "threshold", True, "a number from 1 to 20"),
        (lw.FaceOptions, "widest_hole", "0.5", "a number from 0 to 1"),
        (lw.RegionOptions, "spacing", 10**400, "a whole number from 1 to 64"),
        (lw.GestureOptions, "effort", 0, "a number from 0.01 to 100"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_option_is_named_with_what_it_may_be(kind, name, value, allowed):
    with pytest.raises(lw.InputError) as error:
        kind(**{name: value})
    assert str(error.value) == f"{name} must be {allowed}, not {value!r}"


def test_a_height_is_refused_with_its_unit():
    with pytest.raises(lw.InputError, match=r"height, in metres, must be .* 0.3 to 3, not 180"):
        lw.LiftOptions(height=180)


def test_numpy_scalars_serve_as_options():
    given = lw.LiftOptions(height=np.float32(1.5), passes=np.int8(3), repair_sides=np.False_)
    assert given == lw.LiftOptions(height=1.5, passes=3, repair_sides=False)
