"""The pose models are fetched by the real pip, here from a folder or a server on loopback."""

import hashlib
import os
import shutil
import ssl
import subprocess
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from limbwise.capture.markerless import model_files

WHEEL = "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl"
MODELS = ["pose_detection", "pose_landmark_full"]
#: Settings about installing. `pins.txt` asks for another version.
INSTALL_SETTINGS = {
    "require-virtualenv": "1",
    "constraint": "pins.txt",
    "requirement": "pins.txt",
    "require-hashes": "1",
    "no-binary": ":all:",
    "abi": "cp27m",
    "implementation": "pp",
    "user": "1",
    "target": "elsewhere",
    "pre": "1",
    "dry-run": "1",
    "quiet": "3",
    "uploaded-prior-to": "2001-01-01",
}


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    """A folder laid out as a package index, in a world where pip knows of no other."""
    monkeypatch.chdir(tmp_path)
    wheel = tmp_path / "index" / "mediapipe" / WHEEL
    wheel.parent.mkdir(parents=True)
    with zipfile.ZipFile(wheel, "w") as archive:
        for name in (*MODELS, "other"):
            archive.writestr(f"mediapipe/modules/{name}.tflite", name)
        about = "mediapipe-0.10.21.dist-info"
        archive.writestr(f"{about}/METADATA", "Name: mediapipe\nVersion: 0.10.21\n")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
    (wheel.parent / "index.html").write_text(f'<!DOCTYPE html><a href="{WHEEL}">{WHEEL}</a>')
    (tmp_path / "pins.txt").write_text("mediapipe==0.10.9\n")

    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    monkeypatch.setattr(model_files, "_WHEEL_SHA256", digest)
    monkeypatch.setattr(model_files, "cache_folder", lambda: tmp_path / "cache")
    for name in list(os.environ):
        if name.upper().startswith("PIP_") or name.upper().endswith(("_PROXY", "_CA_BUNDLE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", "pip.conf")
    configure()
    return tmp_path / "index"


def configure(download=None, **shared):
    """Writes pip.conf. What it leaves unsaid must not fall to the computer's own settings."""
    blank = dict.fromkeys(("extra-index-url", "find-links", "proxy", "cert", "no-index"), "")
    shared = blank | {"index-url": "file:///nowhere", "retries": 0, "no-cache-dir": 1} | shared
    with open("pip.conf", "w") as file:
        for section, settings in {"global": shared, "download": download or {}}.items():
            print(f"[{section}]", *(f"{k} = {v}" for k, v in settings.items()), sep="\n", file=file)


def fetched():
    return [path.read_text() for path in model_files.model_files(None)]


@contextmanager
def serving(folder, certificate=None):
    """Gives the server's address and what it was asked for. It answers as a proxy too."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.path = urlsplit(self.path).path
            super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"{'https' if certificate else 'http'}://localhost:{server.server_port}", asked
        finally:
            server.shutdown()


def test_models_are_fetched_once(index):
    configure(**{"index-url": index.as_uri()})
    assert fetched() == MODELS
    shutil.rmtree(index)
    assert fetched() == MODELS


def test_settings_about_installing_are_left_out_of_a_file(index):
    configure(download=INSTALL_SETTINGS, **INSTALL_SETTINGS, **{"index-url": index.as_uri()})
    assert fetched() == MODELS


def test_settings_about_installing_are_left_out_of_the_environment(index, monkeypatch):
    for name, value in (INSTALL_SETTINGS | {"index-url": index.as_uri()}).items():
        monkeypatch.setenv("PIP_" + name.upper().replace("-", "_"), value)
    assert fetched() == MODELS


def test_a_folder_of_wheels_may_be_relative(index, monkeypatch):
    (index / "mediapipe").rename("Zoë's")
    monkeypatch.setenv("PIP_FIND_LINKS", "Zoë's")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert fetched() == MODELS


def test_the_index_is_chosen_as_pip_chooses_it(index, monkeypatch):
    configure(download={"index-url": index.as_uri()})
    monkeypatch.setenv("PIP_INDEX_URL", (index / "empty").as_uri())
    with pytest.raises(OSError, match=r"No matching distribution.*--models"):
        fetched()
    monkeypatch.setenv("PIP_INDEX_URL", "")
    assert fetched() == MODELS


def test_the_users_proxy_is_used(index):
    with serving(index) as (origin, direct), serving(index) as (proxy, relayed):
        configure(proxy=proxy, **{"index-url": origin})
        assert fetched() == MODELS
    assert f"{origin}/mediapipe/{WHEEL}" in relayed
    assert not direct


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_the_users_certificate_is_trusted_and_no_other(index):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout -"
    subject = "-subj /CN=index -addext subjectAltName=DNS:localhost"
    (index / "own.pem").write_bytes(subprocess.check_output(f"{request} {subject}".split()))
    with serving(index, index / "own.pem") as (origin, _):
        configure(**{"index-url": origin})
        with pytest.raises(OSError, match="pip could not fetch"):
            fetched()
        configure(cert="index/own.pem", **{"index-url": origin})
        assert fetched() == MODELS


def test_unreadable_settings_stop_the_fetch(index, monkeypatch, tmp_path):
    monkeypatch.setenv("PIP_INDEX_URL", index.as_uri())
    (tmp_path / "pip.conf").write_text("no section")
    with pytest.raises(OSError, match="pip could not fetch"):
        fetched()


def test_no_module_is_run_from_the_working_folder(index, tmp_path):
    (tmp_path / "pip.py").write_text("raise SystemExit(1)")
    configure(**{"index-url": index.as_uri()})
    assert fetched() == MODELS


def test_a_wheel_with_another_digest_is_not_used(index, monkeypatch, tmp_path):
    monkeypatch.setattr(model_files, "_WHEEL_SHA256", "0" * 64)
    configure(**{"index-url": index.as_uri()})
    with pytest.raises(OSError, match="SHA-256"):
        fetched()
    assert not (tmp_path / "cache").exists()
