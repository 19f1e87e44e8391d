"""A motion as a table and as a picture."""

import io

from .inputs import exercise
from .tasks import task


@task("`to_pandas`", "frames", 30, 3000)
def table(timer, frames):
    assert len(timer.python(exercise(frames).to_pandas)) == frames


@task("`to_xarray`", "frames", 30, 3000)
def dataset(timer, frames):
    assert timer.python(exercise(frames).to_xarray).sizes["time"] == frames


@task("`plot`, saved as PNG", "frames", 30, 3000)
def plot(timer, frames):
    def drawn():
        exercise(frames).plot().savefig(file := io.BytesIO())
        return file.getvalue()

    assert timer.python(drawn).startswith(b"\x89PNG")
