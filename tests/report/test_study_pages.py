"""The pages of a study, in a browser."""

import re
from urllib.parse import unquote

import pytest

import limbwise as lw
from browser import DESKTOP, PHONE, chromium, opened
from studies import saved, squats, two_visits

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
