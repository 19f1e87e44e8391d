"""Cameras and streams, played by a server on this computer and by stand-ins."""

import errno
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice

import av
import cv2
import numpy as np
import pytest

import limbwise as lw
from clips import encode, noise
from limbwise.formats.video import decoding
from limbwise.formats.video.reader import Video

FRAMES = 16


@pytest.fixture
def mjpeg_camera(monkeypatch):
    """Its address, and when it sent each frame. A frame's grey is ten times its number."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    sent = []

    class Camera(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for number in range(FRAMES):
                jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), 10 * number, np.uint8))[1]
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                sent.append(time.monotonic())
                with suppress(ConnectionError):
                    self.wfile.write(head.encode() + jpeg.tobytes() + b"\r\n")
                time.sleep(0.1)

    with HTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/video", sent


@pytest.mark.parametrize("threads", [1, 2])
def test_mjpeg_over_http_is_timed_by_arrival(mjpeg_camera, threads):
    lw.set_threads(threads)
    address, sent = mjpeg_camera
    with Video.open_live(address) as video:
        times = {round(p.whole().mean() / 10): p.time for p in islice(video.pictures(), 12)}
    assert len(times) == 12
    steps, true = np.diff(list(times.values())), np.diff(np.array(sent)[list(times)])
    assert np.median(steps / true) == pytest.approx(1, abs=0.3)  # FFmpeg's own times give 0.4.


class Hesitant:
    """A container that has no frame ready `waits` times before each, as a Mac's camera does."""

    def __init__(self, path, waits):
        self._container, self._waits, self._left = av.open(str(path)), waits, waits

    def __getattr__(self, name):
        return getattr(self._container, name)

    def demux(self):
        if self._left <= 0:
            self._left, packet = self._waits, next(self._container.demux())
            yield packet
            if not packet.size:
                return
        self._left -= 1
        raise av.error.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")


def test_a_camera_with_no_frame_yet_is_waited_for_but_not_for_ever(tmp_path, monkeypatch):
    path = encode(tmp_path / "a.mp4", noise(9))
    with Video(Hesitant(path, 3), "0", live=True) as video:
        assert [p.time for p in video.pictures()] == pytest.approx(np.arange(9) / 30)
    monkeypatch.setattr(decoding, "STREAM_TIMEOUT", 0.01)
    silent = Video(Hesitant(path, np.inf), "0", live=True)
    with silent, pytest.raises(lw.InputError, match="sent nothing"):
        next(silent.pictures())
