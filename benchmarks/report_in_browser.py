"""The size of a long recording's report, and how quickly Chromium opens and scrubs it.

    python benchmarks/report_in_browser.py CLIP --minutes 10

The footage is CLIP over and over at 30 frames a second. The motion is the mannequin's routine,
filmed with jitter and a wrist that is often hidden, and lifted.
"""

import argparse
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import av
import numpy as np

import limbwise as lw
from limbwise.analysis import pipeline as analysis
from limbwise.body import mannequin
from limbwise.capture.detection import Person
from limbwise.capture.inputs import Input
from limbwise.formats.video.picture import Picture
from limbwise.formats.video.preview import PreviewMaker

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from browser import chromium, opened, wait_until

ZOOMED = "all('.plot').every((plot) => plot.layout.xaxis.range + '' == cursor.window)"
SCRUB = """async (count) => {
    const video = document.querySelector("video"), slider = document.querySelector("#slider");
    for (let i = 1; i <= count; i++) {
        slider.value = cursor.end * ((i * 0.618) % 1);
        const shown = new Promise((done) => video.addEventListener("seeked", done, { once: true }));
        slider.dispatchEvent(new Event("input"));
        await shown;
    }
}"""


def write_long_report(clip, minutes, folder):
    times = np.arange(round(1800 * minutes)) / 30
    with av.open(str(clip)) as container:
        frames = list(islice(container.decode(video=0), 240))
    maker = PreviewMaker(times[-1])
    for row, moment in enumerate(times):
        maker.add(picture := Picture(frames[row % len(frames)], moment))

    camera = mannequin.camera_at((1, 1.1, 7), (1, 1, 0), picture.size[1], picture.size)
    once = mannequin.film(mannequin.routine(squats=[100] * 6), camera)
    once.xy[200:230, 4] = np.nan
    xy = np.concatenate([once.xy, once.xy[::-1]])[np.arange(len(times)) % (2 * len(once))]
    xy += np.random.default_rng(0).normal(0, 1, xy.shape)
    person = Person(1, 1, lw.Keypoints(xy, once.names, times, picture.size), maker.finish())
    motion, job = lw.lift(person.keypoints), analysis.Job()
    analysis._write(folder, motion, clip.name, Input(clip, None, job.input), person, job)


def time_page(path, *arguments):
    with chromium(*arguments) as browser:
        session = browser.new_browser_cdp_session()

        def now():
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            kinds = ("renderer", "GPU")
            busy = [sum(p["cpuTime"] for p in processes if p["type"] == kind) for kind in kinds]
            return np.array([time.perf_counter(), *busy])

        def show(name, start, count=1):
            clock, own, graphics = 1000 * (now() - start) / count
            print(
                f"  {name}: {clock:.0f} ms; CPU {own:.0f} for the page, {graphics:.0f} for graphics"
            )

        start = now()
        with opened(browser, path) as page:
            show("opening, until everything is drawn", start)
            start = now()
            page.evaluate(SCRUB, 30)
            show("a jump, until its video frame is there", start, 30)
            start = now()
            page.keyboard.press("+")
            wait_until(page, ZOOMED)
            show("zooming all charts", start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_long_report(args.clip, args.minutes, Path(folder))
        path = Path(folder) / "report.html"
        print(f"{args.minutes:g} minutes: {path.stat().st_size / 1e6:.0f} MB. With WebGL:")
        time_page(path)
        print("Without WebGL:")
        time_page(path, "--disable-3d-apis")


if __name__ == "__main__":
    main()
