import io

import numpy as np
import pytest

import limbwise as lw
import scenes
from browser import PHONE, chromium, opened, settle, wait_until
from clips import encode
from limbwise.analysis.pipeline import Job, analyze
from limbwise.capture.input_options import InputOptions
from limbwise.capture.markers.render import render
from limbwise.gestures import GestureEvent

HOSTILE = "<img src=x onerror=alert(1)><!--<script>\"'{{7*7}}%{x}$a$" + "w" * 60
MORE_HOSTILE = f"</script><a href='x'>{HOSTILE}</a>"


class Spotter:
    def spot(self, motion):
        return [GestureEvent(MORE_HOSTILE, 0.5, 2.0, 0.9, 2.1)]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """Two squats, filmed on its side at uneven times, with markup in every name."""
    folder = tmp_path_factory.mktemp("report")
    times = np.r_[0, np.cumsum(np.random.default_rng(0).uniform(0.067, 0.11, 44))]
    motion = scenes.squat(times, heading=20, period=times[-1] / 2)
    frames = render(motion, scenes.camera(size=(480, 640), focal=900))
    images = [np.rot90(image, -1) for _, image in frames]
    path = encode(folder / f"{HOSTILE}.mp4", images, times, rotation=90)
    library = lw.Library()
    library.add(motion, MORE_HOSTILE)
    job = Job(input=InputOptions(markers=True), library=library, gestures=Spotter())
    return analyze(path, folder, job)[0]


@pytest.fixture(scope="module")
def page(browser, result):
    with opened(browser, result.folder / "report.html") as own:
        yield own


def shown(page):
    """The time on the clock, once every part of the page is seen to agree with it."""
    settle(page)
    time = float(page.text_content("#now").partition(":")[2])
    end = page.evaluate("cursor.end")
    assert page.evaluate("document.querySelector('video').currentTime") == pytest.approx(
        time, abs=0.01
    )
    assert float(page.input_value("#slider")) == pytest.approx(time, abs=0.01)
    shares = page.evaluate("""all(".track").map((track) => {
        const box = track.getBoundingClientRect();
        const needle = track.querySelector(".needle").getBoundingClientRect();
        return (needle.left - box.left) / box.width; })""")
    np.testing.assert_allclose(shares, time / end, atol=0.005)
    assert not page.faults
    return time


def picture_of(element):
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB"), int)


def test_rows_charts_keys_and_playing_move_one_cursor(page, result):
    motion, (_, second) = result.motion, result.summary["measures"]["sets"][0]["repetitions"]
    page.locator("#repetitions tr[data-start] td:first-child").nth(1).click()
    assert shown(page) == pytest.approx(second["turn"], abs=0.06)
    assert page.text_content("#repetitions .current td").strip() == "2"
    row = np.abs(motion.times - shown(page)).argmin()
    knee = lw.clinical_angles(motion)["left_knee_flexion"][row]
    assert float(page.text_content(".readouts .left")[5:].split("°")[0]) == pytest.approx(
        knee, abs=0.6
    )
    crouching = page.evaluate("Math.max(...document.querySelector('.scene').data[1].z)")

    page.keyboard.press("ArrowLeft")
    assert shown(page) == pytest.approx(motion.times[row - 1], abs=0.006)
    page.locator(".chart .track").first.click()
    assert shown(page) == pytest.approx(motion.duration / 2, abs=0.06)
    assert (
        page.evaluate("Math.max(...document.querySelector('.scene').data[1].z)") > crouching + 0.3
    )

    page.keyboard.press("Space")
    wait_until(page, "!cursor.playing")
    assert shown(page) == pytest.approx(motion.duration, abs=0.006)


def test_the_skeleton_lies_on_the_frame_that_is_shown(page, result):
    """The wrists move up to 30 pixels a frame, and their markers are 11 wide."""
    page.uncheck("[name=close]")
    for row in (6, 16, len(result.motion) - 1):
        page.evaluate("(time) => cursor.seek(time)", result.motion.times[row])
        settle(page)
        red, green, blue = page.evaluate("""() => {
            const video = document.querySelector("video");
            const pen = new OffscreenCanvas(480, 640).getContext("2d");
            pen.drawImage(video, 0, 0, 480, 640);
            const frame = rowNearest(data.footage[0].times, cursor.time);
            const wrist = 2 * (18 * frame + data.figure.joints.indexOf("left_wrist"));
            const pixel = data.footage[0].joints.slice(wrist, wrist + 2);
            return [...pen.getImageData(...pixel, 1, 1).data];
        }""")[:3]
        assert red > 170 and max(green, blue) < 110
        top = page.evaluate("""() => {
            const canvas = document.querySelector(".footage canvas"), { width, height } = canvas;
            const [drawn, bare] = [0, 1].map(() => {
                const pixels = canvas.getContext("2d").getImageData(0, 0, width, height).data;
                document.querySelector("[name=skeleton]").click();
                return pixels; });
            return drawn.findIndex((value, i) => value !== bare[i]) / 4 / width / height; }""")
        points = result.motion.camera.project(result.motion.positions[row, :17])
        assert 640 * top == pytest.approx(np.nanmin(points[:, 1]) - 3, abs=4)


def test_the_figure_turns_and_charts_zoom(page):
    eye = "document.querySelector('.scene').layout.scene.camera.eye.x"
    before, scene = page.evaluate(eye), page.locator(".scene")
    scene.drag_to(scene, target_position={"x": 120, "y": 150})
    settle(page)
    assert abs(page.evaluate(eye) - before) > 0.05
    page.keyboard.press("+")
    wait_until(page, "all('.plot')[0].layout.xaxis.range.reduce((a, b) => b - a) < 2")
    page.locator("[data-zoom=whole]").first.click()
    assert page.evaluate("cursor.span == cursor.end")


def test_markup_in_names_stays_text(page):
    page.locator("#gestures tr[data-time]").click()
    settle(page)
    assert page.text_content("#input") == f"{HOSTILE}.mp4" and HOSTILE in page.title()
    assert page.text_content(".who .other").startswith(f"Match: {MORE_HOSTILE}")
    for place in ("#gestures", "#matches", ".headlines", ".lane:has(.gesture) output"):
        assert MORE_HOSTILE in page.text_content(place)
    assert page.locator("img, a").count() == 0


def test_it_prints(page):
    page.evaluate(
        "addEventListener('beforeprint', () => (window.width = all('.plot')[0].layout.width))"
    )
    printed = page.pdf(format="A4")
    assert 2 <= printed.count(b"/Type /Page\n") <= 4 and page.evaluate("window.width") == 700
    assert b"/Subtype /Image" in printed and not page.faults


def test_a_phone_without_webgl_gets_a_figure_and_no_sideways_scroll(browser, result):
    no_webgl = """const own = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
            return kind === "2d" ? own.call(this, kind, ...rest) : null; };"""
    with opened(browser, result.folder / "report.html", no_webgl, **PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("all('.table').every((t) => t.scrollWidth <= t.clientWidth)")
        red, _, blue = picture_of(page.locator(".scene")).transpose(2, 0, 1)
        assert (blue > red + 100).sum() > 50 and (red > blue + 100).sum() > 50
        page.locator(".timeline .track").tap()
        assert shown(page) == pytest.approx(result.motion.duration / 2, abs=0.06)


def test_numbers_and_tables_need_no_script(browser, result):
    with opened(browser, result.folder / "report.html", java_script_enabled=False) as page:
        assert ": 2 repetitions" in page.inner_text("h1") and page.is_visible("#repetitions table")
        title, value = (
            page.locator(f"#repetitions {row} > :last-child").first
            for row in (".titles", "[data-start]")
        )
        assert title.bounding_box()["x"] == value.bounding_box()["x"]
        assert not page.is_visible(".stage") and not page.is_visible(".chart")


def test_one_frame_of_a_few_joints_makes_a_page(browser, tmp_path):
    pose = scenes.squat().between(1, 1)
    lw.write_motion(lw.Motion(pose.positions[:, :4], lw.JOINTS[:4], pose.times), tmp_path / "a.npz")
    analyze(tmp_path / "a.npz", tmp_path)
    with opened(browser, tmp_path / "report.html") as page:
        page.click("#play")
        settle(page)
        assert page.text_content("#now") == "0:01.00" and "not seen" in page.inner_text("#ranges")


def test_space_toggles_a_checkbox_and_does_not_play(page):
    page.focus("[name=skeleton]")
    for checked in (False, True):
        page.keyboard.press("Space")
        assert page.is_checked("[name=skeleton]") == checked and not page.evaluate("cursor.playing")


def test_each_end_of_a_repetition_leads_to_its_moment(page, result):
    first = result.summary["measures"]["sets"][0]["repetitions"][0]
    for place, end in enumerate(("most", "least")):
        page.locator("#repetitions td[data-time]").nth(place).press("Enter")
        assert shown(page) == pytest.approx(first[end]["time"], abs=0.06)


def test_a_phone_has_frame_steps_and_room_for_a_finger(browser, result):
    with opened(browser, result.folder / "report.html", **PHONE) as page:
        pressed = "all('button, select, #slider, label, [data-time]').filter((e) => e.offsetHeight)"
        assert min(page.evaluate(f"{pressed}.map((e) => e.offsetHeight)")) >= 44
        row = np.abs(result.motion.times - shown(page)).argmin()
        for button, step in (("#forward", 1), ("#back", 0)):
            page.tap(button)
            assert shown(page) == pytest.approx(result.motion.times[row + step], abs=0.006)


def test_a_comparison_on_a_phone_keeps_its_verdicts_and_its_focus_in_view(browser, comparison_page):
    with opened(browser, comparison_page, **PHONE) as page:
        assert page.evaluate("all('.table').every((t) => t.scrollWidth <= t.clientWidth)")
        for row in ("left knee flexion", "time per repetition"):
            assert "changed" in page.inner_text(f"tr:has-text('{row}')").split()
        page.locator(".joints td[data-time]").last.focus()
        for _ in range(24):
            page.keyboard.press("Shift+Tab")
            settle(page)
            focused, player = (page.locator(own).bounding_box() for own in (":focus", ".stage"))
            assert focused["y"] >= player["y"] + player["height"]
        assert page.locator("td:focus").count() == 1
