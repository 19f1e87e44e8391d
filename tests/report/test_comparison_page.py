"""What a comparison says first, and that its parts agree."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import limbwise as lw
import scenes
from exercises import squats
from limbwise.analysis.comparison import labels_of
from limbwise.measures.comparing import text
from limbwise.support.formatting import against_margin


@pytest.fixture(scope="module")
def same():
    return lw.compare(*[squats(scenes.clock(8), 3)] * 2)


def parts_of(comparison, folder):
    """The text of the page's top, and of the rest."""
    page = comparison.write(folder).read_text(encoding="utf-8")
    parts = re.search(r"<h1>(.*?)</header>(.*?)<footer>", page, re.S).groups()
    return [" ".join(re.sub("<[^>]*>", " ", part).split()) for part in parts]


def test_a_quicker_rise_leads_though_no_angle_changed(same, tmp_path):
    quicker = replace(same, measures={"sit_to_stand_time": lw.Change(2, 1.3, -0.7, 0.3, True)})
    top, _ = parts_of(quicker, tmp_path)
    finding = "Time to rise is 35% shorter, from 2.00 to 1.30 s."
    assert top.index(finding) < top.index("No angle changed") and str(quicker).startswith(finding)
    assert top.index("From 2.00 s to 1.30 s: changed") < top.index("no clear change")


def test_a_peak_that_was_not_judged_is_not_called_unchanged(same, tmp_path):
    (movement,) = same.movements
    hidden = replace(movement.angles["left_knee_flexion"], peak=lw.Change(147, 76, -71, None, None))
    movement = replace(movement, angles=movement.angles | {"left_knee_flexion": hidden})
    found = replace(same, movements=(movement,))
    top, rest = parts_of(found, tmp_path)
    assert "1 more could not be judged" in top and "From 147° to 76°: not judged" in top
    assert "left knee flexion peak not judged" in rest
    (row,) = (line for line in str(found).splitlines() if "left knee flexion" in line)
    assert row.endswith("peak not judged")


def test_a_difference_is_printed_as_finely_as_its_verdict_needs():
    assert text.difference(lw.Change(0, -12.3, -12.3, 11.8, True)) == ("\u221212.3", "±11.8")
    assert text.difference(lw.Change(0, 13.6, 13.6, 14.2, False)) == ("+13.6", "±14.2")
    assert text.difference(lw.Change(0, 20.2, 20.2, 4.1, True)) == ("+20", "±4")
    assert text.difference(lw.Change(3.4, 4.6, 1.2, 7, False)) == ("+2", "±7")
    for first, second, margin in np.random.default_rng(0).uniform(0, 3, (500, 3)).tolist():
        printed, allowed = against_margin(first, second, margin)
        assert (float(printed.lstrip("\u2212")) > float(allowed[1:])) == (
            abs(second - first) > margin
        )


def test_two_results_go_by_what_was_analysed_or_else_by_their_folders(tmp_path):
    paths = [tmp_path / week / "motion.npz" for week in ("week 1", "week 6")]
    assert labels_of(*paths) == ("week 1", "week 6")
    for names, labels in [("ab", ("a.mp4", "b.mp4")), ("aa", ("week 1", "week 6"))]:
        for path, name in zip(paths, names, strict=True):
            path.parent.mkdir(exist_ok=True)
            path.with_name("summary.json").write_text(json.dumps({"input": f"{name}.mp4"}))
        assert labels_of(*paths) == labels
