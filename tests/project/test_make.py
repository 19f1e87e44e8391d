"""What `make` does before it compiles, and what `make clean` leaves."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


@pytest.fixture
def checkout(tmp_path):
    """All that make reads, with a pip that reaches no index."""
    for name in ("Makefile", "pyproject.toml", "CMakeLists.txt"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    for name in ("cmake", "cpp", "examples", "tests", "benchmarks"):
        (tmp_path / name).mkdir()
    return tmp_path


def run(folder, *command):
    kept = {k: v for k, v in os.environ.items() if not re.match("PIP_|MAKE|MFLAGS|PYTHON$", k)}
    offline = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1"}
    return subprocess.run(command, cwd=folder, env=kept | offline, capture_output=True, text=True)


def make(folder, *arguments, python=sys.executable):
    return run(folder, "make", *arguments, f"PYTHON={python}")


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_an_old_python_gets_one_line(checkout):
    pretend = "import sys; sys.version_info = (3, 9, 18); exec(sys.argv[2])"
    done = make(checkout, "demo", python=f'"{sys.executable}" -c "{pretend}"')
    line, _ = done.stderr.splitlines()
    assert f"needs Python {PROJECT['project']['requires-python'][2:]} or later, not 3.9" in line
    assert not (checkout / ".venv").exists()


def test_a_missing_wheel_gets_one_line_before_compiling_and_clean_removes_the_rest(checkout):
    before = files(checkout)
    assert make(checkout, ".venv/.python").returncode == 0
    touch(checkout, ".venv/.build")
    done = make(checkout, "demo")
    line, _ = done.stderr.splitlines()
    assert re.search("Video needs numpy.*no wheel.*make demo PYTHON=", line)
    assert "Compiling" not in done.stdout
    assert make(checkout, "clean").returncode == 0
    assert files(checkout) == before


def test_the_tests_add_their_dependencies_to_the_demo_and_compile_nothing(checkout):
    def planned(target):
        return make(checkout, "--dry-run", "--old-file=.venv/.python", target).stdout

    assert re.findall(r"install (\w+)", planned("demo")) == ["build", "video"]
    touch(checkout, ".venv/.python", ".venv/.build", ".venv/.video", ".venv/.core")
    assert re.findall(r"install (\S+)", planned("test")) == ["test"]


def test_a_users_environment_and_results_are_never_deleted(checkout):
    touch(checkout, "out/report.html", "out/demo/notes.txt", "build/mine.txt", ".venv/mine.txt")
    before = files(checkout)
    assert "move it away" in make(checkout, "demo").stderr
    touch(checkout, "build/core/liblimbwise.a")
    assert make(checkout, "clean").returncode == 0
    assert files(checkout) == before


def test_every_dependency_of_users_has_a_minimum():
    pins = run(ROOT, sys.executable, "tools/environment.py", "oldest", "all").stdout.split()
    assert {"numpy", "av", "distributed"} < {pin.partition("==")[0] for pin in pins}
    assert all("==" in pin for pin in pins)


def test_the_manual_names_the_pythons_for_video():
    first, *_, last = PROJECT["tool"]["limbwise"]["video-pythons"]
    assert f"Python {first} to {last}" in (ROOT / "docs/how-to/install.md").read_text("utf-8")
