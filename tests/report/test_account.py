"""The report and the terminal lead with what was done, and no part contradicts it."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import limbwise as lw
import scenes
from exercises import squats
from limbwise.analysis.pipeline import Result
from limbwise.cli import main
from limbwise.cli.results import print_result
from limbwise.report.account import Account
from limbwise.support.json_data import from_json_data
from measured import five_rises, hold, jumps, named_test, run, set_of, up_and_go, walk

STANCES = hold("single-leg stance", 1, 5, "left"), hold("single-leg stance", 7, 4, "right")
LEADS = {
    "Sit to stand: 5 rises in 11.7 s": five_rises(),
    "Timed up-and-go: 9.8 s": up_and_go(),
    "Squat: 3 repetitions in 6.0 s": lw.Measures(sets=(set_of("squat", 3),)),
    "Curl: 3 repetitions in 2 sets": lw.Measures(sets=(set_of("curl", 2), set_of("curl", 1, 9))),
    "Repeated knee flexion: 2 repetitions in 4.0 s": lw.Measures(sets=(set_of(None, 2),)),
    "Jump: 3 jumps, the highest 22 cm": lw.Measures(sets=(set_of("jump", 3),), jumps=jumps(3)),
    "Jump: 20 cm high": lw.Measures(jumps=jumps(1)),
    "Plank: at least 9.0 s": lw.Measures(holds=(hold("plank", 0, 9, cut_off=True),)),
    "Single-leg stance: 5.0 s on the left and 4.0 s on the right": lw.Measures(holds=STANCES),
    "Running: 20 steps in 7.0 s": lw.Measures(walks=(walk(0, 4), run(3, 20))),
    "Nothing was counted or timed": lw.Measures(why_none="The legs are out of view."),
}


@pytest.fixture
def shown(tmp_path, monkeypatch, capsys):
    """The page's markup and what is printed, for squats that were measured as told."""

    def analysed(measures, *options):
        monkeypatch.setattr("limbwise.analysis.pipeline.measure", lambda *_, **__: measures)
        lw.write_motion(squats(scenes.clock(13, 10), 5), tmp_path / "a.npz")
        assert main(["analyze", str(tmp_path / "a.npz"), "-o", str(tmp_path), *options]) == 0
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        markup = page[page.index("<body>") : page.index("</script>")]
        return markup.replace("\xa0", " "), capsys.readouterr().out

    return analysed


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup.partition("<script")[0])).split())


@pytest.mark.parametrize("lead", LEADS)
def test_the_page_and_the_terminal_lead_with_what_was_done(lead, shown):
    page, printed = shown(LEADS[lead])
    assert f"<h1>{lead}</h1>" in page and printed.splitlines()[0] == lead
    assert "\\" not in printed and "unlike any" not in page + printed
    if why := LEADS[lead].why_none:
        assert why in page and why in printed


def test_a_rise_has_one_row_with_both_ends_each_a_link_to_its_moment(shown):
    page, printed = shown(five_rises())
    (table,) = re.findall(r'<section id="repetitions.*?</section>', page, re.S)
    assert table.count("data-start") == 5 and "Peak" not in page
    assert "Time to rise Most bent Least bent" in text_of(table)
    links = re.findall(r'<td data-time="([\d.]+)" tabindex="0">(.*?)</td>', table)[:2]
    assert [(float(t), text_of(cell)) for t, cell in links] == [(1, "92° ±6"), (2.35, "2° ±3")]
    assert "Knee flexion, most bent: 92° ±6" in printed
    assert set(re.findall(r"\b1[01]\.\d s", text_of(page))) == {"11.7 s"}


def test_a_built_in_movement_shows_only_if_it_is_what_was_measured(shown):
    page, printed = shown(lw.Measures(sets=(set_of("deadlift", 5),)))
    assert "squat" not in (page + printed).lower()
    assert "Typical: squat" in shown(lw.Measures(sets=(set_of("squat", 5),)))[0]


def test_matches_in_a_users_own_library_stay(shown, tmp_path):
    with lw.Library(tmp_path / "library") as library:
        library.add(squats(scenes.clock(13), 5), "my best")
    measures = lw.Measures(sets=(set_of("deadlift", 5),))
    page, printed = shown(measures, "--library", str(tmp_path / "library"))
    assert "my best" in text_of(page) and "my best" in printed


def test_postures_give_way_to_what_was_measured():
    stretches = [("standing", 0, 1.5), ("sitting", 2, 7.9), ("jumping", 8, 9), ("lying", 9, 9.2)]
    postures = [dict(zip(("name", "start", "end"), own, strict=True)) for own in stretches]
    named, unnamed = (Account(lw.Measures(sets=(set_of(name, 3),))) for name in ("pull-up", None))
    left = [tuple(posture.values()) for posture in named.postures(postures)]
    assert left == [("standing", 0, 1), ("lying", 9, 9.2)]
    assert [p["name"] for p in unnamed.postures(postures)] == ["standing", "sitting", "lying"]


def test_a_test_shows_its_phases_and_details(shown):
    text = text_of(shown(up_and_go())[0])
    assert "Walk out 0:03.0 1.96 s" in text and "Distance 3.00 m" in text


def test_a_stated_distance_leaves_one_walking_speed(shown):
    test = named_test("walking speed", 1, 4, 1.5, "m/s", distance=6.0)
    page, printed = shown(lw.Measures(walks=(walk(1, 8),), tests=(test,)))
    assert set(re.findall(r"[\d.]+ m/s", text_of(page) + printed)) == {"1.50 m/s"}


def test_a_run_shows_contact_strike_and_its_cycle(shown):
    page, printed = shown(lw.Measures(walks=(run(1, 10),)))
    text = text_of(page)
    assert "Contact time 230 ms 230 ms Flight time 120 ms" in text and "rearfoot strike" in text
    assert "Ground contact: 230 ms (flight 120 ms)" in printed
    assert "are of 12 <adults>." in text and page.count('<polygon class="normal"') == 1
    lines = re.findall(r'<polyline class="(.*?)" points="(.*?)"', page)
    assert [look for look, _ in lines] == ["left", "right dotted", "trunk"]
    left, right = (float(points.split()[25].split(",")[1]) for _, points in lines[:2])
    assert left < right  # Higher on the page.


@pytest.mark.parametrize("measures", [*LEADS.values()])
def test_measures_come_back_from_a_summary(measures):
    stored = json.loads(json.dumps(measures.to_dict()))
    assert from_json_data(lw.Measures, stored).to_dict() == stored


def test_a_summary_of_version_1_still_prints(capsys):
    folder = Path(__file__).parents[1] / "data/results-1/analyze"
    summary = json.loads((folder / "summary.json").read_text())
    older = replace(five_rises(), sit_to_stands=(), tests=()).to_dict()["sets"]
    del older[0]["exercise"]
    for repetition in older[0]["repetitions"]:
        del repetition["most"], repetition["least"]
    summary["measures"]["sets"] = older
    print_result(Result(folder, lw.read_motion(folder), summary))
    assert capsys.readouterr().out.startswith("Repeated knee flexion: 4 repetitions in 10.8 s")
