"""What one core can do at best."""

import pytest


@pytest.mark.benchmark(group="peaks")
@pytest.mark.parametrize("peak", ["float", "memory"])
def test_peak(benchmark, one_core, peak):
    run = getattr(pytest.importorskip("core_sweep"), f"{peak}_peak")
    benchmark.extra_info.update(peak=peak, work=run(benchmark, "", ""))
    assert benchmark.extra_info["work"] > 0
