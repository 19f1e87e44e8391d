"""Both pages as a user of Firefox works them."""

import numpy as np
import pytest

import scenes
from clips import encode
from firefox import ENTER, LEFT, TAB, firefox
from limbwise.analysis.pipeline import Job, analyze
from limbwise.capture.input_options import InputOptions
from limbwise.capture.markers.render import render


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as running:
        yield running


def shows(browser, time):
    browser.wait_until(f"Math.abs($('#slider').value - {time}) < 0.01")


def test_the_report_seeks_steps_and_plays(browser, tmp_path):
    times = np.arange(41) / 10
    frames = render(
        scenes.squat(times, heading=20, period=2), scenes.camera(size=(480, 640), focal=900)
    )
    path = encode(tmp_path / "a.mp4", [image for _, image in frames], times)
    result = analyze(path, tmp_path, Job(input=InputOptions(markers=True)))[0]
    browser.open(tmp_path / "report.html")
    moment = result.summary["measures"]["sets"][0]["repetitions"][-1]["most"]["time"]
    time = times[np.abs(times - moment).argmin()]
    browser.click("#repetitions tr:last-child td[data-time]")
    shows(browser, time)
    browser.press(LEFT)
    shows(browser, time - 0.1)
    browser.click("#forward")
    shows(browser, time)
    # Firefox has H.264 only from the system's codecs.
    if browser.evaluate("""$("video").canPlayType('video/mp4; codecs="avc1.42E01E"')"""):
        browser.wait_until(f"Math.abs($('video').currentTime - {time}) < 0.01")
        browser.wait_until("""new Set($(".footage canvas").getContext("2d")
            .getImageData(0, $(".footage canvas").height / 2, 2000, 1).data).size > 20""")
    else:
        browser.wait_until("$('.unplayable')")
    browser.evaluate("$('[name=skeleton]').focus()")
    browser.press(" ")
    browser.wait_until("!$('[name=skeleton]').checked && !$('#play.playing')")
    browser.click("#play")
    shows(browser, 4)


def test_a_narrow_comparison_is_worked_by_keys(browser, comparison_page):
    browser.open(comparison_page, 500, 800)
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "changed" in browser.evaluate("$('.joints table').innerText").split()
    browser.evaluate("$('.joints td[data-time]').focus()")
    browser.press(TAB)
    browser.press(ENTER)
    assert browser.evaluate("document.activeElement === $$('.joints td[data-time]')[1]")
    shows(browser, browser.evaluate("document.activeElement.dataset.time"))
    browser.evaluate("scrollBy(0, document.activeElement.getBoundingClientRect().top - 50)")
    browser.press(TAB)
    browser.wait_until("""document.activeElement.getBoundingClientRect().top
        >= $(".stage").getBoundingClientRect().bottom""")
