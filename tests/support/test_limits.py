"""Each stated limit refuses, with its cause, within a little memory and processor time."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import limit_cases


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if sys.platform != "linux" or "LIMBWISE_SANITIZED_CORE" in os.environ:
        pytest.skip("needs Linux's caps on memory, under which sanitizers cannot run")
    folder = tmp_path_factory.mktemp("limits")
    command = [sys.executable, limit_cases.__file__, folder]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    shutil.rmtree(folder)
    return dict(map(json.loads, lines))


@pytest.mark.parametrize("name", limit_cases.CASES)
def test_a_limit_refuses_under_caps(outcomes, name):
    outcome = outcomes.get(name, "it ran out of time, or crashed")
    assert re.match(f"InputError: .*({limit_cases.CASES[name][0]})", outcome), outcome
