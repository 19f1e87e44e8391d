"""Pages in a real Chromium, which is found on the PATH."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
DESKTOP = {"viewport": {"width": 1360, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
_SETTLED = """() => document.querySelector("#now").textContent
    && [...document.querySelectorAll(".plot")].every((plot) => plot.querySelector("svg"))
    && [...document.querySelectorAll("video")].every((v) => v.readyState > 1 && !v.seeking)"""
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@contextmanager
def chromium(*arguments):
    """Skips the test where there is none."""
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    driver = pytest.importorskip("playwright.sync_api").sync_playwright()
    with ExitStack() as stack:
        with patch.dict(os.environ, LD_PRELOAD=""):  # A browser cannot start under a sanitizer.
            playwright = stack.enter_context(driver)
        # Without a graphics card, WebGL is drawn in software.
        options = [*_QUIET, "--enable-unsafe-swiftshader", *arguments]
        yield playwright.chromium.launch(executable_path=program, args=options)


def wait_until(page, condition):
    """Playwright's own waiting would use `eval`, which the page forbids."""
    for _ in range(3000):
        assert not page.faults, page.faults
        if page.evaluate(condition):
            return
        page.wait_for_timeout(20)
    raise TimeoutError(condition)


def settle(page):
    """Waits until the page shows the cursor's time."""
    page.evaluate(_TWO_FRAMES)
    wait_until(page, _SETTLED)
    page.evaluate(_TWO_FRAMES)


@contextmanager
def opened(browser, path, prelude="", **options):
    """The page, which must cause no error, dialog or request while it is open.

    `prelude` is a script to run before the page's own.
    """
    with browser.new_context(**(DESKTOP | options)) as context:
        page, faults = context.new_page(), []
        page.faults = faults
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        own = (path.as_uri(), "blob:", "data:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.add_init_script(prelude)
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            settle(page)
        yield page
        assert not faults, faults
