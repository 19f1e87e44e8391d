"""Makes docs/report.png from the demo. It needs Chromium: python docs/make_picture.py"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

from limbwise.analysis.demo import run_demo

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests" / "helpers"))
from browser import chromium, opened  # noqa: E402

with tempfile.TemporaryDirectory() as folder, chromium() as browser:
    run_demo(Path(folder))
    with opened(
        browser, Path(folder) / "report.html", viewport={"width": 1400, "height": 1135}
    ) as page:
        Image.open(io.BytesIO(page.screenshot())).save(DOCS / "report.png", optimize=True)
