"""Makes the manual's screenshots from its tutorials: python docs/generate/pictures.py

It needs Chromium.
"""

import io
import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image

from limbwise.cli import main
from limbwise.formats.video.reader import Video

PICTURES = Path(__file__).parents[1] / "pictures"
sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "helpers"))
from browser import chromium, opened  # noqa: E402

COMMANDS = """demo -o demo
convert demo overlay.mp4 --footage demo/mannequin.mp4
demo --samples
analyze 'samples/clinic/P01/week 0/squat.mp4' -o first --height 1.70
study samples/clinic -o clinic --height 1.70
analyze samples/phones/P01/deep_left.mp4 --view samples/phones/P01/deep_right.mp4 -o trial"""


def save(screenshot: bytes, name: str) -> None:
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    picture.quantize().save(PICTURES / name, optimize=True)


def animate(video: Path) -> None:
    """Every fifth frame, at twice the pace."""
    with Video.open(video) as opened_video:
        pictures = (picture for n, picture in enumerate(opened_video.pictures()) if n % 5 == 0)
        first, *rest = (Image.fromarray(one.whole()).resize((560, 315)) for one in pictures)
    first.save(PICTURES / "demo.webp", save_all=True, append_images=rest, duration=83, quality=40)


with tempfile.TemporaryDirectory() as folder, chdir(folder), chromium() as browser:
    for line in COMMANDS.splitlines():
        assert main(shlex.split(line)) == 0
    animate(Path("overlay.mp4"))
    window = {"viewport": {"width": 1300, "height": 1180}}
    with opened(browser, Path(folder, "first/report.html"), **window) as page:
        save(page.screenshot(), "report.png")
    with opened(browser, Path(folder, "trial/report.html"), **window) as page:
        save(page.locator("#cameras").screenshot(), "cameras.png")
    progress = Path(folder, "clinic/participants/P01.html")
    with opened(browser, progress, java_script_enabled=False, **window) as page:
        save(page.screenshot(), "progress.png")
