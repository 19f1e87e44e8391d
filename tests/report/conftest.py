import pytest

import limbwise as lw
import scenes
from exercises import squats


@pytest.fixture(scope="session")
def comparison_page(tmp_path_factory):
    before, after = squats(scenes.clock(8), 3), squats(scenes.clock(6), 3, 70, period=1.3)
    return lw.compare(before, after).write(tmp_path_factory.mktemp("comparison"))
