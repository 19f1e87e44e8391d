import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import limbwise as lw
from heads import dome, landscape, open_edges
from limbwise.faces import BSplineField, Scan, curvature, denoise, fill_holes, remove_spikes

#: Height, and mean and Gaussian curvature as functions of x and y.
SURFACES = {
    "plane": (lambda x, y: 0.3 * x - y, lambda x, y: 0, lambda x, y: 0),
    "sphere": (dome, lambda x, y: 1 / 50, lambda x, y: 1 / 2500),
    "bowl": (lambda x, y: -dome(x, y), lambda x, y: -1 / 50, lambda x, y: 1 / 2500),
    "cylinder": (lambda x, y: dome(x, 0), lambda x, y: 1 / 100, lambda x, y: 0),
    "saddle": (
        lambda x, y: x * y / 30,
        lambda x, y: 1 / 30 * x * y / 900 / (1 + (x**2 + y**2) / 900) ** 1.5,
        lambda x, y: -1 / 900 / (1 + (x**2 + y**2) / 900) ** 2,
    ),
}


def inner(scan):
    return np.abs(scan.vertices[:, :2]).max(axis=1) < 16


def off_dome(scan):
    return np.linalg.norm(scan.vertices, axis=1) - 50


def holed(scan, lost):
    return Scan(
        np.where(lost(*scan.vertices[:, :2].T)[:, None], np.nan, scan.vertices), scan.triangles
    )


@pytest.mark.parametrize("name", SURFACES)
def test_curvature_of_known_surfaces(name, vector_level):
    height, mean, gaussian = SURFACES[name]
    scan = landscape(height)
    found, kept = curvature(scan), inner(scan)
    x, y, _ = scan.vertices[kept].T
    np.testing.assert_allclose(found.mean[kept], mean(x, y), atol=1e-4)
    np.testing.assert_allclose(found.gaussian[kept], gaussian(x, y), atol=1e-5)
    assert np.isfinite(found.mean).all()


@pytest.mark.parametrize("unit", [1e-6, 1e-3, 1e4])
@pytest.mark.parametrize("is_cloud", [False, True])
def test_curvature_follows_unit_and_ignores_pose(unit, is_cloud):
    scan = landscape(dome)
    moved = unit * (Rotation.random(random_state=1).apply(scan.vertices) + 1e6)
    found = curvature(moved, None if is_cloud else scan.triangles, rings=3)
    np.testing.assert_allclose(found.mean[inner(scan)] * unit, 1 / 50, rtol=0.01)


def test_more_rings_bear_more_noise():
    scan = landscape(dome)
    scan.vertices += np.random.default_rng(0).normal(0, 0.05, scan.vertices.shape)
    errors = [np.std(curvature(scan, rings=rings).mean[inner(scan)]) for rings in (2, 5)]
    assert errors[1] < errors[0] / 5


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_cloud", [False, True])
def test_spikes_go_and_nothing_else_moves(seed, is_cloud):
    rng, scan = np.random.default_rng(seed), landscape(dome)
    spikes = rng.choice(np.flatnonzero(inner(scan)), 12, replace=False)
    scan.vertices[spikes, 2] += rng.choice([-1, 1], 12) * rng.uniform(6, 30, 12)
    cleaned = remove_spikes(scan.vertices, None if is_cloud else scan.triangles)
    moved = np.flatnonzero((cleaned.vertices != scan.vertices).any(axis=1))
    assert set(moved) <= set(spikes)
    assert np.abs(off_dome(cleaned)).max() < 0.5


def test_a_crease_is_no_spike():
    scan = landscape(lambda x, y: -np.abs(x))
    np.testing.assert_array_equal(remove_spikes(scan).vertices, scan.vertices)


def test_denoising_halves_noise_without_shrinking(vector_level):
    scan = landscape(dome)
    np.testing.assert_array_equal(denoise(scan).vertices, scan.vertices)
    scan.vertices[:, 2] += np.random.default_rng(0).normal(0, 0.1, len(scan.vertices))
    errors = off_dome(denoise(scan))
    assert errors.std() < 0.55 * off_dome(scan).std()
    assert abs(errors.mean()) < 0.01


def test_only_noisy_axes_are_filtered():
    scan = landscape(lambda x, y: 0 * x)
    scan.vertices[:, 2] += np.random.default_rng(0).normal(0, 0.05, len(scan.vertices))
    moves = np.abs(denoise(scan).vertices - scan.vertices).max(axis=0)
    assert moves[0] == moves[1] == 0 < moves[2]


@pytest.mark.parametrize(
    "lost",
    [
        lambda x, y: np.hypot(x - 3, y) < 6,
        lambda x, y: (np.abs(np.hypot(x, y) - 6) < 1.5) & (x < 2),
        lambda x, y: (np.abs(x) < 15) & (np.abs(y) < 15) & (x % 4 == 0) & (y % 5 == 0),
    ],
    ids=["round", "horseshoe", "many"],
)
def test_holes_are_closed_along_the_surface(lost):
    whole = landscape(dome)
    scan = holed(whole, lost).present()
    filled = fill_holes(scan, options=lw.FaceOptions(widest_hole=0.4))
    assert open_edges(filled.triangles) == open_edges(whole.triangles)
    np.testing.assert_array_equal(filled.vertices[: len(scan.vertices)], scan.vertices)
    assert np.abs(off_dome(filled)).max() < 0.05
    a, b, c = filled.vertices[filled.triangles.T]
    assert (np.cross(b - a, c - a)[:, 2] > -1e-3).all()


def test_outlines_and_wide_holes_stay_open():
    scan = holed(landscape(dome), lambda x, y: np.hypot(x, y) < 10).present()
    assert len(fill_holes(scan).triangles) == len(scan.triangles)
    whole = landscape(dome)
    assert len(fill_holes(whole, options=lw.FaceOptions(widest_hole=1)).triangles) == 3200
    with pytest.raises(lw.InputError, match="needs triangles"):
        fill_holes(whole.vertices)


@pytest.mark.parametrize("seed", range(12))
def test_degenerate_meshes_do_no_harm(seed):
    rng = np.random.default_rng(seed)
    vertices = rng.integers(0, 2 + seed, (60, 3)) * [1, 1, seed % 2] * 10.0 ** rng.integers(-8, 8)
    vertices[rng.integers(60, size=5)] = np.nan
    triangles = rng.integers(60, size=(20 * seed, 3))
    missing = np.isnan(vertices).any(axis=1)
    for step in (remove_spikes, denoise, fill_holes)[: 3 if seed else 2]:
        cleaned = step(vertices, triangles).vertices
        np.testing.assert_array_equal(np.isnan(cleaned[:60]).any(axis=1), missing)
        assert np.isfinite(cleaned[60:]).all()
    assert np.isnan(curvature(vertices, triangles).mean[missing]).all()
    with pytest.raises(lw.InputError, match="no face"):
        lw.analyze_face(vertices, triangles)


def test_threads_do_not_change_clean_up():
    scan = landscape(dome, size=120)
    scan.vertices += np.random.default_rng(0).normal(0, 0.05, scan.vertices.shape)
    results = []
    for threads in (1, 3):
        lw.set_threads(threads)
        results.append(np.c_[denoise(scan).vertices, curvature(scan.vertices).mean])
    np.testing.assert_array_equal(*results)


def test_a_spline_field_reproduces_smooth_moves_and_fades():
    def moves(points):
        return np.c_[np.sin(points[:, 1] / 20), 0.02 * points[:, 0], np.ones(len(points))]

    places, others = np.random.default_rng(0).uniform(0, 50, (2, 1500, 3))
    field = BSplineField.fit(places, moves(places), spacing=10)
    assert np.abs(field(others) - moves(others)).mean() < 0.01
    np.testing.assert_array_equal(field([[500, 0, 0], [np.nan, 0, 0]]), [[0] * 3, [np.nan] * 3])
    with pytest.raises(lw.InputError, match="2 million controls"):
        BSplineField.fit(places, moves(places), spacing=1e-3)
