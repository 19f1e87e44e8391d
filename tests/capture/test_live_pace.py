"""Which pictures of a live source are taken by a machine that cannot keep up."""

from types import SimpleNamespace

import numpy as np

from limbwise.capture.markerless import live

TIMES = np.arange(90) / 30


def taken_by_a_slow_machine(monkeypatch, is_live):
    """Each picture's own time and the clock's, when a picture takes 0.1 s."""
    clock = SimpleNamespace(now=0.0)
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(live, "time", clock)
    video = SimpleNamespace(live=is_live, pictures=lambda: (SimpleNamespace(time=t) for t in TIMES))
    taken = []
    for picture in live._on_time(video):
        taken.append((picture.time, clock.now))
        clock.sleep(0.1)
    return np.transpose(taken)


def test_a_camera_loses_pictures_and_is_not_left_behind(monkeypatch):
    times, clock = taken_by_a_slow_machine(monkeypatch, is_live=True)
    assert 28 <= len(times) <= 32 and np.max(clock - times) <= 0.05


def test_a_file_loses_no_picture(monkeypatch):
    times, _ = taken_by_a_slow_machine(monkeypatch, is_live=False)
    np.testing.assert_array_equal(times, TIMES)
