"""The layers that gestures are learnt with, against plain NumPy."""

import numpy as np
import pytest

from limbwise import InputError
from limbwise._core import gestures

CLASSES = 5
SHAPES = {
    "pooled": (3, 12, 7, [(1, 16, 2), (3, 32, 2), (3, 16, 3)]),
    "steps left over": (9, 8, 13, [(1, 32, 1), (3, 16, 4)]),
}


def blocks(steps, inputs, stages):
    """Sizes of the weights, biases and leaks, in the order in which they are kept."""
    sizes = []
    for width, channels, pool in stages:
        sizes += [width * inputs * channels, channels, channels]
        steps, inputs = steps // pool, channels
    return [*sizes, steps * inputs * 16, 16]


def unpacked(weights, inputs):
    return weights.reshape(-1, inputs, 16).transpose(1, 0, 2).reshape(inputs, -1)


def plain_loss(values, stages, parameters, targets):
    parts = iter(np.split(parameters, np.cumsum(blocks(*values.shape[1:], stages))))
    for width, channels, pool in stages:
        count, steps, _ = values.shape
        padded = np.pad(values, [(0, 0), (width // 2, width // 2), (0, 0)])
        windows = np.concatenate([padded[:, k : k + steps] for k in range(width)], axis=2)
        sums = windows @ unpacked(next(parts), windows.shape[2]) + next(parts)
        values = np.where(sums > 0, sums, sums * next(parts))
        values = values.reshape(count, -1, pool, channels).max(axis=2)
    flat = values.reshape(len(values), -1)
    scores = (flat @ unpacked(next(parts), flat.shape[1]) + next(parts))[:, :CLASSES]
    return -(targets * (scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))).sum(1).mean()


@pytest.mark.parametrize("shape", SHAPES)
def test_loss_and_slopes_agree_with_finite_differences(shape, vector_level):
    count, steps, inputs, stages = SHAPES[shape]
    rng = np.random.default_rng(1)
    sizes = blocks(steps, inputs, stages)
    values = rng.normal(size=(count, steps, inputs))
    parameters = rng.normal(0, 0.2, sum(sizes))  # Some leaks are negative.
    targets = rng.dirichlet(np.ones(CLASSES), count)

    loss, slopes = gestures.network_gradients(values, stages, parameters, targets)

    assert loss == pytest.approx(plain_loss(values, stages, parameters, targets), rel=1e-5)
    for first, size in zip(np.cumsum([0, *sizes]), sizes, strict=False):
        assert np.abs(slopes[first : first + size]).max() > 1e-4
        for index in first + rng.choice(size, min(size, 24), replace=False):
            nudge = 1e-6 * (np.arange(len(parameters)) == index)
            ahead, behind = (
                plain_loss(values, stages, parameters + sign * nudge, targets) for sign in (1, -1)
            )
            assert slopes[index] == pytest.approx((ahead - behind) / 2e-6, abs=2e-6, rel=1e-4)


def test_equal_peaks_pass_their_slope_on_once(vector_level):
    rng = np.random.default_rng(2)
    values, targets = rng.normal(size=(2, 1, 3)), np.eye(CLASSES)[:2]
    parameters = rng.normal(0, 0.3, sum(blocks(1, 3, [(1, 16, 1)])))
    _, once = gestures.network_gradients(values, [(1, 16, 1)], parameters, targets)
    _, held = gestures.network_gradients(
        values.repeat(4, axis=1), [(1, 16, 4)], parameters, targets
    )
    np.testing.assert_allclose(held, once, atol=1e-6)


@pytest.mark.parametrize("stages", [[], [(1, 20, 1)], [(1, 16, 5)], [(1, 16, 1), (2, 16, 1)]])
def test_stages_that_do_not_fit_are_refused(stages):
    with pytest.raises(InputError, match="do not fit"):
        gestures.network_gradients(np.zeros((1, 12, 3)), stages, [], np.eye(CLASSES)[:1])


def test_orthogonalising_keeps_directions_and_evens_out_their_sizes(vector_level):
    rng = np.random.default_rng(3)
    packed = rng.normal(size=(2, 100, 16)) * np.geomspace(1, 12, 16)
    left, sizes, right = np.linalg.svd(unpacked(packed, 100), full_matrices=False)
    inner = left.T @ unpacked(gestures.orthogonalise(packed), 100) @ right.T
    assert sizes.max() > 10 * sizes.min()
    assert 0.6 < inner.diagonal().min() < inner.diagonal().max() < 1.25
    np.testing.assert_allclose(inner, np.diag(inner.diagonal()), atol=1e-3)


def test_structural_similarity():
    rng = np.random.default_rng(4)
    own = rng.random(50)
    templates = np.array([own, 2 * own, own + 1, rng.random(50)])
    expected = [
        (2 * own.mean() * other.mean() + 0.003)
        / (own.mean() ** 2 + other.mean() ** 2 + 0.003)
        * (2 * np.cov(own, other, bias=True)[0, 1] + 0.003)
        / (own.var() + other.var() + 0.003)
        for other in templates
    ]
    found = gestures.structural_similarities(own, templates)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert found[0] == pytest.approx(1) and max(found[1:]) < 0.7
