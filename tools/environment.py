"""The Python environment that `make` works in. Its requirements all come from pyproject.toml."""

import argparse
import platform
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
VIDEO_PYTHONS = PROJECT["tool"]["limbwise"]["video-pythons"]
VENV = Path(".venv")
#: Written once the environment is whole. What was installed before it is out of date.
STAMP = VENV / ".python"
#: Marks an environment that was created here. Any other is used, but never deleted.
OURS = VENV / ".created-by-make"
_IDENTIFY = "import sys; print(sys.base_prefix, *sys.version_info[:2], sys.abiflags)"


def requirements(extra: str) -> list[str]:
    """What an extra needs from others. No index is asked for Limbwise itself."""
    found = list(PROJECT["project"]["dependencies"])
    for requirement in PROJECT["project"]["optional-dependencies"][extra]:
        if own := re.fullmatch(r"limbwise\[(.*)\]", requirement):
            found += [each for name in own[1].split(",") for each in requirements(name)]
        else:
            found.append(requirement)
    return list(dict.fromkeys(found))


def _identify(python: Path) -> str | None:
    return (
        subprocess.check_output([python, "-c", _IDENTIFY], text=True) if python.exists() else None
    )


def create() -> None:
    """Leaves an environment of the Python that runs this."""
    wanted = _identify(Path(sys.executable))
    if _identify(VENV / "bin/python") != wanted:
        if VENV.exists() and not OURS.exists():
            sys.exit(f"{VENV} is not an environment of {sys.executable}; move it away first.")
        shutil.rmtree(VENV, ignore_errors=True)
        VENV.mkdir()
        OURS.touch()
    if not STAMP.exists():
        if OURS.exists():
            venv.create(VENV, symlinks=True, with_pip=True)
        STAMP.touch()


def install(extra: str) -> None:
    # Without --use-pep517, an old pip builds some sdists with whatever happens to be installed.
    command = [f"{VENV}/bin/python", "-m", "pip", "install", "--quiet", "--use-pep517"]
    if extra == "build":
        command += [*PROJECT["build-system"]["requires"], "cmake", "ninja"]
    else:
        command += requirements(extra)
    if extra == "video":
        command.append("--only-binary=:all:")  # FFmpeg and OpenCV would compile for long, or fail.
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    missing = re.search(r"No matching distribution found for (\S+)", done.stderr)
    # pip says the same when it cannot reach the index, but then it has tried again.
    if extra == "video" and missing and "retrying" not in done.stderr.lower():
        sys.exit(
            f"Video needs {missing[1]}, and pip finds no wheel of it for Python"
            f" {platform.python_version()} on {platform.system()} {platform.machine()}."
            f" Use Python {VIDEO_PYTHONS[0]} to {VIDEO_PYTHONS[-1]}, as in"
            f" `make demo PYTHON=python{VIDEO_PYTHONS[-1]}`, on a system in docs/how-to/install.md."
        )
    if done.returncode:
        sys.exit(done.stderr.rstrip() or done.returncode)


def oldest(extra: str) -> None:
    """Prints each requirement, pinned to its declared minimum."""
    print(*(each.replace(">=", "==") for each in requirements(extra)), sep="\n")


def video_pythons() -> None:
    print(*VIDEO_PYTHONS)


if __name__ == "__main__":
    commands = {each.__name__: each for each in (create, install, oldest, video_pythons)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("extra", nargs="*")
    args = parser.parse_args()
    commands[args.command](*args.extra)
