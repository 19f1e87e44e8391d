"""The pages of a study, in a browser."""

import re
from urllib.parse import unquote

import pytest

import limbwise as lw
from browser import DESKTOP, PHONE, chromium, opened
from studies import rows_of, saved, squats, two_visits

NAME = '<img src=x onerror="alert(1)">/..'


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = saved(two_visits(tmp_path_factory.mktemp("pages")), {"a #1%.npz": squats(100)})
    rows = [f"P01/{v}/{kind}.npz;{NAME};{v}" for v in ("pre", "post") for kind in ("squat", "walk")]
    rows += [f"a #1%.npz;{NAME};mid</text><b>", f"gone.mp4;{NAME};post"]
    (folder / "manifest.csv").write_text("\n".join(["file;participant;visit", *rows]))
    lw.Study(folder, folder / "out").run()
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def pages(out):
    return [out / "study.html", *out.glob("participants/*")]


def test_every_link_leads_somewhere_and_text_stays_text(out):
    for page in pages(out):
        text = page.read_text("utf-8")
        assert "<img" not in text and "</text><b>" not in text and "<script" not in text
        links = re.findall(r'<a [^>]*href="([^#"][^"]*)"', text)
        assert len(links) > 5 and all((page.parent / unquote(link)).is_file() for link in links)
    assert "line 7: gone.mp4 does not exist" in pages(out)[0].read_text("utf-8")


def test_conditions_with_no_visit_or_date_are_not_called_visits(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("depths")  # Its name is the page's title.
    saved(tmp_path, {"P01/deep.npz": squats(110), "P01/shallow.npz": squats(85)})
    rows = [f"P01/{kind}.npz,P01,{kind}" for kind in ("deep", "shallow")]
    (tmp_path / "manifest.csv").write_text("\n".join(["file,participant,condition", *rows]))
    lw.Study(tmp_path, tmp_path / "out").run()
    for page in pages(tmp_path / "out"):
        html = page.read_text("utf-8").partition('<section id="tables">')[0]
        text = re.sub(r"<style>.*?</style>|<[^>]*>", "", html, flags=re.S)
        assert "2 recordings" in text and "Squat (deep): 2 repetitions." in text
        assert "visit" not in text.lower() and "only at" not in text
    assert [row["visit_number"] for row in rows_of(tmp_path / "out/recordings.csv")] == ["1", "1"]


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_pages_fit_and_work_by_keyboard(out, browser, device):
    with opened(browser, out / "study.html", java_script_enabled=False, **device) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
        assert page.locator("#failed li").count() == 1
    with opened(browser, pages(out)[1], java_script_enabled=False, **device) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
        assert page.inner_text("h1") == NAME
        squat, walk = page.locator(".conclusion").all_inner_texts()
        assert "left knee flexion (most bent) rose from 90° to 110°" in squat
        assert walk == "Walking: no clear change between pre and post."
        assert page.locator("#movement-1 td.exceeds").count() > 0
        assert page.locator("#movement-2 .exceeds").count() == 0
        for _ in range(4):  # the way back, two movements, and the choice of a visit
            page.keyboard.press("Tab")
        page.keyboard.press("ArrowLeft")
        lines = page.locator("#movement-1 .cycle").first.locator("polyline")
        shades = lines.evaluate_all("all => all.map(line => +getComputedStyle(line).opacity)")
        assert shades == [1, 0.12, 1]
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.locator("details[open]").count() == 1
