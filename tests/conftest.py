from pathlib import Path

import pytest

import limbwise as lw

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def default_runtime():
    yield
    lw.set_threads(None)
    lw.set_vector_level(lw.vector_levels()[-1])


@pytest.fixture(params=lw.vector_levels())
def vector_level(request):
    lw.set_vector_level(request.param)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs recordings that are not part of the project")
    return SHARED


@pytest.fixture(scope="session")
def models():
    from limbwise.capture.markerless.model_files import model_files

    try:
        return model_files(None)
    except OSError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def marker_video(tmp_path_factory):
    """A squat by a mannequin that wears markers: the file, the true motion and the camera."""
    from limbwise.capture.markers.render import render

    return _filmed_squat(tmp_path_factory.mktemp("markers") / "squat.mp4", render)


@pytest.fixture(scope="session")
def person_video(tmp_path_factory):
    """The same by a dressed figure, whom the detector finds at once."""
    from limbwise.analysis.demo.figure import render_dressed

    return _filmed_squat(tmp_path_factory.mktemp("person") / "squat.mp4", render_dressed)


def _filmed_squat(path, render):
    import scenes
    from limbwise.formats.video.writer import write_video

    motion, camera = scenes.squat(heading=20), scenes.camera(size=(480, 640), focal=900)
    write_video(path, render(motion, camera))
    return path, motion, camera
