import pickle
import struct

import numpy as np
import pytest

import gesturing
import limbwise as lw
import scenes
from limbwise import _core
from limbwise.capture.lifting import WEIGHTS, network


def features(ticks, causal=False):
    rays = (scenes.film(scenes.walk(scenes.clock(4))).xy[:ticks] - [960, 540]) / scenes.FOCAL
    return _core.capture.network_features(rays, np.ones(rays.shape[:2]), 0, False, causal)[0]


def pose_features(rays):
    return _core.capture.network_features(rays, np.ones(rays.shape[:2]), 0, False, False)[0][:, :36]


def in_numpy(ticks, causal):
    """The layers as docs/reference/models.md describes them."""
    content = WEIGHTS.read_bytes()
    (blocks,) = struct.unpack_from("<I", content, 12)
    dilations, offset = struct.unpack_from(f"<{blocks}I", content, 16), 16 + 4 * blocks

    def dense(x):
        nonlocal offset
        outputs, inputs = struct.unpack_from("<2I", content, offset)
        values = np.frombuffer(content, "<f2", outputs * (inputs + 1), offset + 8).astype(float)
        offset += 8 + 2 * len(values)
        return x @ values[:-outputs].reshape(outputs, inputs).T + values[-outputs:]

    def gated(x):
        gate, signal = np.split(x, 2, axis=1)
        return gate * signal * (1 + np.tanh(gate / 2)) / 2

    def normalised(x):
        return x / np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-6)

    state = dense(ticks.reshape(len(ticks) // 4, -1))
    for i, step in enumerate(dilations):
        own = normalised(state)
        shared = np.pad(np.split(own, 2, axis=1)[i % 2], [(step, step), (0, 0)])
        mixed = np.hstack([own, shared[: len(own)], shared[2 * step :] * (not causal)])
        state = state + dense(gated(dense(mixed)))
    detail = np.hstack([dense(normalised(state)).reshape(len(ticks), -1), ticks])
    return dense(np.hstack([detail, gated(dense(detail))]))


@pytest.mark.parametrize("ticks", [4, 28, 120])
def test_core_agrees_with_numpy(ticks, vector_level):
    expected = in_numpy(features(ticks), causal=False)
    found = _core.capture.run_network(network(), features(ticks))[:, : expected.shape[1]]
    np.testing.assert_allclose(found, expected, atol=3e-4)


def test_stream_is_the_same_network_without_its_future(vector_level):
    ticks = features(120, causal=True)
    # Tick 0 ends the stream's first patch, which starts as four copies of it.
    expected = in_numpy(np.vstack([ticks[[0, 0, 0]], ticks[:117]]), causal=True)[3::4]
    found = _core.capture.run_network(network(), ticks, streamed=True)[::4, : expected.shape[1]]
    np.testing.assert_allclose(found, expected, atol=3e-4)


def test_features_do_not_depend_on_where_in_the_picture_the_person_is():
    body = scenes.squat().positions
    found = []
    for target in ((0, 0.9, 0), (1.5, 0.9, 0)):
        seen = scenes.camera((0, 0.9, 4), target).view(body)
        rays = seen[..., :2] / seen[..., 2:]
        found.append(pose_features(rays))
    np.testing.assert_allclose(*found, atol=0.04)


@pytest.mark.parametrize("degrees", [90, 135, 180, -110])
def test_someone_far_from_upright_looks_the_same_whichever_way_they_lie(degrees):
    seen = scenes.camera((0, 0.9, 4), (0, 0.9, 0)).view(scenes.walk(scenes.clock(0.2)).positions)
    rays = (seen[..., 0] + 1j * seen[..., 1]) / seen[..., 2]
    found = []
    for turn in np.exp(1j * np.radians([-90, degrees])):
        found.append(pose_features(np.dstack([(rays * turn).real, (rays * turn).imag])))
    np.testing.assert_allclose(*found, atol=0.01)


def test_weights_are_under_five_megabytes():
    assert WEIGHTS.stat().st_size <= 5_000_000


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda b: b"", "not a Limbwise weight file"),
        (lambda b: b[:5000], "cut off"),
        (lambda b: b + b"0", "goes on"),
        (lambda b: b[:8] + b"\1" + b[9:], "another version"),
        (lambda b: b[:12] + b"\xff" * 4 + b[16:], "do not fit"),
        (lambda b: b[:-2] + b"\0\x7e", "not finite"),
    ],
)
def test_damaged_weights_are_refused(damage, cause):
    with pytest.raises(lw.InputError, match=cause):
        _core.capture.Network(damage(WEIGHTS.read_bytes()))


@pytest.mark.skipif("avx512" not in lw.vector_levels(), reason="the processor has no AVX-512")
def test_avx512_gives_the_very_numbers_of_avx2():
    found, options = [], lw.GestureOptions(effort=0.02)
    for level in ("avx2", "avx512"):
        lw.set_vector_level(level)
        model = lw.GestureModel.train(*gesturing.examples(1, seed=0), options)
        found.append(
            [_core.capture.run_network(network(), features(116)).tobytes(), pickle.dumps(model)]
        )
    assert found[0] == found[1]
