"""Several views on one cursor, and the plan of their cameras."""

import base64
import re

import numpy as np
import pytest

import limbwise as lw
import scenes
import takes
from browser import PHONE, chromium, opened, settle, wait_until
from clips import decode, encode
from firefox import LEFT, firefox
from limbwise.analysis import Job
from limbwise.capture.input_options import InputOptions
from limbwise.capture.markers.render import render
from recordings import saved

HOSTILE = "<img src=x onerror=alert(1)>\"'{{7*7}}" + "w" * 60
DRIFT = 0.05  # far more than any clock's, so that it shows within seconds
#: Each view's bearing, and the seconds of the take at which it starts and stops, at its own rate.
FILMING = [(0, 0, 4, 10), (30, 1.04, 3, 12.5), (-30, -5, 9, 10, DRIFT)]
_GREYS = """() => all("video").map((video) => {
    const pen = new OffscreenCanvas(480, 640).getContext("2d");
    pen.drawImage(video, 0, 0, 480, 640);
    return pen.getImageData(20, 20, 1, 1).data[1]; })"""
_MESSAGES = "all('.pane').map((pane) => all('p', pane).find((p) => p.offsetHeight)?.innerText)"


def squats(times):
    return scenes.squat(times, heading=0, period=2, knee=50)


def grey_at(time):
    return 20 + 40 * np.clip(time, 0, 5)


def filmed(path, bearing, start, end, rate, drift=0):
    """A corner's grey tells the time of the take."""
    times = np.arange(start, end + 1e-6, 1 / rate)
    images = [image for _, image in render(squats(times), takes.camera(bearing))]
    for time, image in zip(times, images, strict=True):
        image[:40, :40] = grey_at(time)
    return encode(path, images, (times - start) / (1 + drift))


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    names = ("front.mp4", f"{HOSTILE}.mp4", "long.mp4")
    first, *others = (filmed(folder / n, *how) for n, how in zip(names, FILMING, strict=True))
    motion = squats(scenes.clock(4, 10))
    views = takes.with_changes(
        takes.views_from(motion, 0, 30, -30),
        {},
        {"offset": 1.04, "start": 1.04, "end": 2.96},
        {"offset": -5, "drift": DRIFT, "standing": "moved", "end": 3},
    )
    with pytest.MonkeyPatch.context() as patch:
        takes.lift_as(patch, motion, views)
        job = Job(input=InputOptions(markers=True))
        return lw.analyze(first, folder / "out", job, views=others)[0]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def page(browser, result):
    with opened(browser, result.folder / "report.html") as own:
        yield own


def seek(page, time):
    page.evaluate("(time) => cursor.seek(time)", time)
    settle(page)


def test_the_page_holds_no_more_of_a_further_view_than_the_take(result, tmp_path):
    text = (result.folder / "report.html").read_text(encoding="utf-8")
    stored = re.findall(r'<script type="application/octet-stream"[^>]*>([^<]*)<', text)
    copies = (saved(tmp_path / "copy.mp4", base64.b64decode(one)) for one in stored)
    counts = [len(decode(copy)) for copy in copies]
    assert counts[:2] == [41, 25] and 41 <= counts[2] <= 41 + 30
    assert "from 3 cameras" in text and "one camera" not in text.partition("<script")[0]


def test_every_view_shows_the_cursors_moment_or_says_why_not(page):
    for time, message in ((0.5, "Not recording yet"), (2.0, None), (3.5, "No longer recording")):
        seek(page, time)
        assert page.evaluate(_MESSAGES) == [None, message, None]
        greys = page.evaluate(_GREYS)
        assert greys[::2] == pytest.approx([grey_at(time)] * 2, abs=2)
        assert message or greys[1] == pytest.approx(grey_at(time), abs=3)
    seek(page, 2.0)
    page.keyboard.press("ArrowLeft")
    settle(page)
    assert page.evaluate(_GREYS) == pytest.approx([grey_at(1.9)] * 3, abs=3)


def test_each_view_plays_while_it_was_recording(page):
    seek(page, 0)
    page.evaluate("all('video').forEach((v) => (v.onplay = () => (v.began ??= cursor.time)))")
    page.keyboard.press("Space")
    wait_until(page, "cursor.time === cursor.end")
    settle(page)
    first, late, _ = page.evaluate("all('video').map((video) => video.began ?? 9)")
    assert first < 1 and late >= 1.04 and page.evaluate("all('video').every((v) => v.paused)")
    assert page.evaluate(_GREYS)[::2] == pytest.approx([grey_at(4)] * 2, abs=2)


def test_each_skeleton_is_its_own_cameras_and_ends_when_that_was_moved(page):
    wrist = """([view, time]) => {
        const { times, joints } = data.footage[view], frame = rowNearest(times, time);
        const first = 2 * (18 * frame + data.figure.joints.indexOf("left_wrist"));
        return [times[frame], ...joints.slice(first, first + 2)]; }"""
    for view, (bearing, *_) in enumerate(FILMING):
        time, *pixel = page.evaluate(wrist, [view, 2.5])
        truth = takes.camera(bearing).project(squats(np.array([0, time])).joint("left_wrist"))
        np.testing.assert_allclose(pixel, truth[1], atol=2)
    assert np.isnan(page.evaluate(wrist, [2, 3.5])[1:]).all()


def test_the_plan_is_seen_from_above_with_the_first_camera_below(page, result):
    def middles(selector):
        boxes = [one.bounding_box() for one in page.locator(selector).all()]
        return np.array([[b["x"] + b["width"] / 2, b["y"] + b["height"] / 2] for b in boxes])

    seek(page, 1)
    first, right, left = middles(".plan .camera") - middles(".plan .person")
    bearings = [np.degrees(np.arctan2(*one)) for one in (first, right, left)]
    assert bearings == pytest.approx([0, 30, -30], abs=3)
    crouching = float(page.get_attribute(".plan .person", "cy"))
    assert crouching == pytest.approx(result.motion.positions[10, :, 2].mean(), abs=0.002)
    rows = page.locator("#cameras tbody tr").all_inner_texts()
    assert "30°" in rows[1] and "1.04\N{NO-BREAK SPACE}s" in rows[1] and "was moved" in rows[2]


def test_markup_in_a_views_name_stays_text(page):
    for place in (".pane:nth-child(2) .name", "#cameras", ".cautions"):
        assert HOSTILE in page.text_content(place)
    assert page.locator("img").count() == 0


def test_on_a_phone_the_views_stay_in_sight_and_leave_room(browser, result):
    with opened(browser, result.folder / "report.html", **PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("all('.table').every((t) => t.scrollWidth <= t.clientWidth)")
        page.evaluate("scrollTo(0, 1e5)")
        boxes = [one.bounding_box() for one in page.locator(".pane, #play").all()]
        assert all(box["y"] >= 0 and box["y"] + box["height"] < 740 / 2 for box in boxes)
        assert min(box["width"] for box in boxes[:3]) > 100


def test_firefox_steps_all_views(result, tmp_path):
    with firefox(tmp_path) as browser:
        browser.open(result.folder / "report.html")
        browser.evaluate("$('#slider').value = 2")
        browser.evaluate("$('#slider').dispatchEvent(new Event('input'))")
        browser.press(LEFT)
        if browser.evaluate("""$("video").canPlayType('video/mp4; codecs="avc1.42E01E"')"""):
            browser.wait_until("Math.abs($$('video')[1].currentTime + 1.04 - 1.9) < 0.05")
        browser.click("#play")
        browser.wait_until("$('#slider').value == 4 && $$('.pane')[1].matches('.beyond')")
