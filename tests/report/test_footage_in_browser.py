"""The report's video for a stretch of slow motion."""

import numpy as np
import pytest

import limbwise as lw
import scenes
from browser import chromium, opened, settle, wait_until
from clips import encode
from limbwise.analysis.pipeline import Job, analyze
from limbwise.capture.inputs import InputOptions
from limbwise.capture.markers.render import render

_CORNER_GREY = """() => {
    const pen = new OffscreenCanvas(480, 640).getContext("2d");
    pen.drawImage(document.querySelector("video"), 0, 0, 480, 640);
    return pen.getImageData(20, 20, 1, 1).data[1]; }"""


def test_footage_that_starts_late_keeps_step_with_the_cursor(tmp_path):
    """It was filmed at 15 frames a second and plays at 3. A corner's grey tells the frame."""
    motion = scenes.squat(np.arange(25) / 15, heading=20)
    images = [image for _, image in render(motion, scenes.camera(size=(480, 640), focal=900))]
    images = [images[0].copy() for _ in range(30)] + images
    for row, image in enumerate(images):
        image[:40, :40] = 4 * row
    path = encode(tmp_path / "a.mp4", images, np.arange(55) / 3)
    settings = lw.Settings(files=lw.ReadOptions(fps=15, start=2))
    job = Job(input=InputOptions(markers=True, settings=settings))
    result = analyze(path, tmp_path / "out", job)[0]
    with chromium() as browser, opened(browser, result.folder / "report.html") as page:
        for row in (30, 41, 48):
            page.evaluate("(time) => cursor.seek(time)", row / 15)
            settle(page)
            assert page.evaluate(_CORNER_GREY) == pytest.approx(4 * row, abs=2)
        page.keyboard.press("Space")
        wait_until(page, "!cursor.playing")
        settle(page)
        assert page.evaluate("cursor.time") == pytest.approx(54 / 15)
        assert page.evaluate(_CORNER_GREY) == pytest.approx(4 * 54, abs=2)
