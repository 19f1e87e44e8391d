"""Each indexed file keeps the options that it was read with."""

import pytest

import limbwise as lw
import recordings
from limbwise.analysis.indexing.stored_options import amended, deserialize, serialize
from limbwise.capture.input_options import InputOptions
from limbwise.cli import main

FRAMES = ["--fps", 60, "--layout", "body25", "--image-size", "1920x1080"]


@pytest.fixture
def mix(tmp_path):
    asf, amc, _ = recordings.acclaim()
    (tmp_path / "mix").mkdir()
    for name, text in {"a.asf": asf, "a.amc": amc, "b.bvh": recordings.bvh()[0]}.items():
        recordings.saved(tmp_path / "mix" / name, text)
    recordings.openpose(tmp_path / "mix" / "frames", recordings.filmed("body25", 0.2)[:, None])
    return tmp_path / "mix"


@pytest.fixture
def index(tmp_path, capsys):
    def command(*arguments):
        """How many were added, replaced and unchanged, and then the AMC's frame rate."""
        assert main(["index", str(tmp_path / "library"), *map(str, arguments)]) == 0
        counts = [int(word) for word in capsys.readouterr().out.split()[:6:2]]
        times = lw.Library(tmp_path / "library").motion("a").times
        return *counts, round(1 / (times[1] - times[0]))

    return command


def test_options_for_a_folder_leave_its_indexed_files_alone(mix, index):
    assert index(mix / "a.amc", "--fps", 120) == (1, 0, 0, 120)
    assert index(mix, *FRAMES) == (2, 0, 1, 120)
    assert index(mix) == index(mix, "--fps", 25) == (0, 0, 3, 120)
    assert index(mix, "--force") == (0, 3, 0, 120)
    assert index(mix / "a.amc") == index(mix / "a.amc", "--fps", 120) == (0, 0, 1, 120)
    assert index(mix, mix / "a.amc", "--fps", 100) == (0, 1, 2, 100)
    assert index(mix, "--force", "--fps", 50) == (0, 3, 0, 50)


def test_a_moved_file_keeps_its_options(mix, index):
    index(mix / "a.amc", "--fps", 120)
    index(mix, *FRAMES)
    assert index(mix.rename(mix.with_name("moved")), "--force") == (0, 3, 0, 120)


def test_options_that_a_known_file_does_not_get_are_named(mix, index, tmp_path, capsys):
    index(mix, *FRAMES)
    assert main(["index", str(tmp_path / "library"), str(mix), "--fps", "25"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "Not applied to a, " in lines[1] and "files.fps" in lines[1] and "--force" in lines[1]
    assert lines[-1].startswith("Nothing was added")


def test_a_default_that_is_given_replaces_what_was_kept(mix, index):
    index(mix, *FRAMES, "--method", "paper")
    assert index(mix / "frames") == (0, 0, 1, 60)
    assert index(mix / "frames", "--method", "learnt") == (0, 1, 0, 60)


def test_a_config_holds_every_kind_of_option(tmp_path):
    files = {"joints": {"left_knee": "a"}, "image_size": (4, 3), "skeleton": str(tmp_path)}
    tables = {"files": files, "markers": {"colours": ["#ff8000"]}, "detect": {"quality": "best"}}
    settings = lw.Settings().updated(tables)
    lens = lw.Calibration([[9, 0, 2], [0, 9, 1], [0, 0, 1]], (4, 3), [0.1])
    config = serialize(InputOptions(settings=settings, markers=True, person=2, calibration=lens))
    options = deserialize(config)
    assert (options.markers, options.person) == (True, 2)
    assert vars(options.settings).items() <= vars(settings).items()
    assert serialize(options) == config and options.calibration.distortion[0] == 0.1
    focal = serialize(InputOptions(settings=lw.Settings(lift=lw.LiftOptions(focal=900))))
    assert deserialize(amended(config, focal)).calibration is None
