"""Where the BlazePose models come from. This is the only code that uses the network."""

import ast
import hashlib
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import platformdirs

from limbwise._core import InputError
from limbwise.support.staging import whole_file

FINDER = "pose_detection.tflite"
LANDMARKERS = [f"pose_landmark_{size}.tflite" for size in ("heavy", "full", "lite")]

# The last of Google's wheels that holds the models. It is unpacked, never installed.
_WHEEL = "mediapipe==0.10.21"
_WHEEL_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
_DOWNLOAD = (
    "download --no-deps --only-binary=:all: --platform manylinux_2_28_x86_64"
    " --python-version 3.11 --no-input --disable-pip-version-check --quiet"
)
# pip's settings for where packages are and how to reach them. The others say what may be
# installed, and where; nothing is installed here.
_ACCESS_SETTINGS = {
    *("index-url", "pypi-url", "extra-index-url", "no-index", "find-links", "keyring-provider"),
    *("proxy", "no-proxy-env", "cert", "client-cert", "trusted-host"),
    *("use-feature", "use-deprecated"),  # These choose the store of certificates.
    *("timeout", "default-timeout", "retries", "resume-retries", "cache-dir", "no-cache-dir"),
}


def cache_folder() -> Path:
    return platformdirs.user_cache_path("limbwise") / "blazepose-0.10.21"


def model_files(folder: str | os.PathLike[str] | None, largest: bool = False) -> tuple[Path, Path]:
    """The person finder and the full or the largest joint model, in `folder` or the cache."""
    place = cache_folder() if folder is None else Path(folder)
    if folder is None and not all((place / name).is_file() for name in (FINDER, LANDMARKERS[1])):
        _fetch(place)
    names = LANDMARKERS if largest else [LANDMARKERS[1], *LANDMARKERS]
    landmarkers = [place / name for name in names if (place / name).is_file()]
    if not landmarkers or not (place / FINDER).is_file():
        raise InputError(
            f"the folder {place} must hold {FINDER} and one of {', '.join(LANDMARKERS)}"
        )
    return place / FINDER, landmarkers[0]


def _pip(arguments: list[str], environment: dict[str, str]) -> str:
    result = subprocess.run(
        [sys.executable, "-P", "-m", "pip", *arguments],  # -P: no module from the working folder
        env=environment | {"PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        reason = (result.stderr or result.stdout).strip().rpartition("\n")[2]
        raise OSError(
            f"pip could not fetch {_WHEEL}, which holds the pose models ({reason});"
            " name a folder that has them with --models"
        )
    return result.stdout


def _access_only_environment() -> dict[str, str]:
    """An environment in which pip has the user's access settings, and no others."""
    # Each of these would hide all or part of the list.
    whole = dict.fromkeys(("PIP_QUIET", "PIP_USER", "PIP_SITE", "PIP_GLOBAL"), "0")
    listed = _pip(["config", "list"], dict(os.environ) | whole)
    environment = {name: text for name, text in os.environ.items() if not name.startswith("PIP_")}
    for section in ("global", "download", ":env:"):  # The last prevails, as in pip.
        for name, quoted in re.findall(rf"^{section}\.([\w-]+)=(['\"].+['\"])$", listed, re.M):
            if name in _ACCESS_SETTINGS:
                environment["PIP_" + name.upper().replace("-", "_")] = ast.literal_eval(quoted)
    return environment | {"PIP_CONFIG_FILE": os.devnull}


def _fetch(place: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _pip([*_DOWNLOAD.split(), "--dest", scratch, _WHEEL], _access_only_environment())
        (download,) = Path(scratch).glob("*.whl")
        if hashlib.sha256(download.read_bytes()).hexdigest() != _WHEEL_SHA256:
            raise OSError(f"the package index gave a {_WHEEL} with the wrong SHA-256")
        with zipfile.ZipFile(download) as wheel:
            for entry in wheel.namelist():
                if Path(entry).name in (FINDER, LANDMARKERS[1]):
                    with whole_file(place / Path(entry).name) as file:
                        file.write_bytes(wheel.read(entry))
