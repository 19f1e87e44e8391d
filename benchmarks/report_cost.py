"""How much the report adds to `limbwise analyze`, each run in a new process.

pytest benchmarks/report_cost.py --analyze=INPUT [--benchmark-timer=sweep.processor_time]
"""

import shlex
import subprocess
import sys

import pytest

COMMAND = "import sys; from limbwise.cli import main; sys.exit(main())"
# Neither importing the report's code nor encoding its video is counted in the baseline.
NO_REPORT = (
    "import sys, types; sys.argv.append('--no-video');"
    " sys.modules['limbwise.report.recording'] ="
    " types.SimpleNamespace(write_report=lambda *_: None); "
)


@pytest.mark.parametrize("report", ["with", "without"])
def test_analyze(benchmark, pytestconfig, tmp_path, report):
    arguments = shlex.split(pytestconfig.option.analyze or pytest.exit("This needs --analyze."))
    code = COMMAND if report == "with" else NO_REPORT + COMMAND
    line = [sys.executable, "-c", code, "analyze", *arguments, "-o", tmp_path]
    benchmark.pedantic(subprocess.check_output, (line,), rounds=3)
    assert any(tmp_path.rglob("report.html")) == (report == "with")
