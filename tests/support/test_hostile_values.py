"""No value from Python crashes the interpreter; see calls/abuse.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from calls.core import core_calls, core_members
from calls.sharing import needs_fork
from limbwise.capture.markerless.model_files import cache_folder

#: Every member of every class, on every object that is not one.
CLASSES = ["--only", r"^_core:\w+\."]


def test_the_calls_cover_the_extension():
    made = core_calls()
    for call in made:
        call()
    names = {call.name.removeprefix("_core:") for call in made}
    assert {member.__name__ for member in core_members()} - names == {"OptionTable", "Track"}


@needs_fork
@pytest.mark.parametrize("choice", [["--most", "3"], ["--racing", "--most", "1"], CLASSES])
def test_no_value_crashes_the_interpreter(choice):
    if "--racing" in choice and "libtsan" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("it races on purpose")
    detector = ["--detector"] if cache_folder().is_dir() else []
    command = [sys.executable, "-m", "calls.abuse", *choice, *detector]
    run = subprocess.run(
        command, cwd=Path(__file__).parents[1] / "helpers", capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr[-4000:]
