"""A motion as a table and as a picture."""

import io

from .inputs import exercise
from .tasks import Task


@Task("`to_pandas`", "frames", 30, 3000)
def test_table(bench, frames):
    assert len(bench.python(exercise(frames).to_pandas)) == frames


@Task("`to_xarray`", "frames", 30, 3000)
def test_dataset(bench, frames):
    assert bench.python(exercise(frames).to_xarray).sizes["time"] == frames


@Task("`plot`, saved as PNG", "frames", 30, 3000)
def test_plot(bench, frames):
    def drawn():
        exercise(frames).plot().savefig(file := io.BytesIO())
        return file.getvalue()

    assert bench.python(drawn).startswith(b"\x89PNG")
