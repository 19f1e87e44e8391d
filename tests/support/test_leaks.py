import pytest

from calls.streams import STREAMS, growth, memory_in_use

pytestmark = pytest.mark.skipif(memory_in_use() is None, reason="needs glibc to count memory")
STEPS = 1500


@pytest.mark.parametrize("stream", STREAMS)
def test_a_stream_holds_no_more_memory_as_it_runs(stream):
    size, blocks = growth(stream(), 700, STEPS)
    assert size < 8 * STEPS  # The least allocation takes 16 bytes or more.
    assert blocks < STEPS / 10


def test_a_leak_would_be_seen():
    kept = []
    size, blocks = growth(lambda number: kept.append(bytes(600) + str(number).encode()), 0, STEPS)
    assert size > 600 * STEPS
    assert blocks > STEPS / 2
