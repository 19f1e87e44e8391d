"""Pages in a real Firefox, which is found on the PATH.

Playwright drives only its own build of Firefox, so this speaks Marionette, which any build has.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

TAB, ENTER, LEFT = "\ue004", "\ue007", "\ue012"
_PATIENCE = 120  # seconds
_PREFERENCES = {
    "marionette.port": 0,  # any that is free; the profile then tells which
    "media.autoplay.default": 0,
    # The browser's own services stay off the network.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession")

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        assert digit == b":", "Firefox has stopped"
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def open(self, path, width=1360, height=900):
        self.send("SetWindowRect", width=width, height=height)
        self.send("Navigate", url=path.as_uri())
        self.evaluate("""addEventListener("error", ({ message }) => {
            document.body.dataset.fault = message; })""")
        self.wait_until("""$("#now").textContent && $(".scene").firstChild
            && $$(".plot").every((plot) => plot.querySelector("svg"))""")

    def evaluate(self, expression):
        """It sees the document, with `$` and `$$` to search it, but not the page's own names."""
        script = f"""const $$ = (selector) => [...document.querySelectorAll(selector)];
            const $ = (selector) => $$(selector)[0];
            return ({expression});"""
        return self.send("ExecuteScript", script=script, args=[])

    def wait_until(self, condition):
        _wait_for(
            lambda: self.evaluate(f"document.body.dataset.fault || !!({condition})"), condition
        )
        assert not self.evaluate("document.body.dataset.fault")

    def click(self, selector):
        (element,) = self.evaluate(f"$({json.dumps(selector)})").values()
        self.send("ElementClick", id=element)

    def press(self, key):
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])


def _wait_for(holds, what):
    end = time.monotonic() + _PATIENCE
    while not holds():
        if time.monotonic() > end:
            raise TimeoutError(what)
        time.sleep(0.1)


@contextmanager
def firefox(profile):
    """Skips the test where there is none. `profile` is an empty folder."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox")
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    # A browser cannot start under a sanitizer.
    environment = os.environ | {"HOME": str(profile), "LD_PRELOAD": ""}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as process:
        try:
            port = profile / "MarionetteActivePort"
            _wait_for(lambda: port.exists() and port.read_text(), "Firefox's start")
            address = ("127.0.0.1", int(port.read_text()))
            with (
                socket.create_connection(address, _PATIENCE) as link,
                link.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
