from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import limbwise as lw
from limbwise import reference
from limbwise._core.support import most_probable
from limbwise.reference.regions import merge_cost
from stages import figure, film, painted, room


def random_image(seed):
    random = np.random.default_rng(seed)
    height, width, channels = random.integers(1, 140), random.integers(1, 40), seed % 4 + 1
    blocks = random.integers(0, 200, (20, 6, channels)).repeat(7, axis=0).repeat(7, axis=1)
    return (blocks + random.integers(0, 30, blocks.shape))[:height, :width].astype(np.uint8)


def assert_same(ours, theirs):
    assert_array_equal(ours.labels, theirs.labels)
    assert_allclose(ours.graph.moments, theirs.graph.moments)
    assert_array_equal(ours.graph.borders, theirs.graph.borders)


@pytest.mark.parametrize("seed", range(8))
def test_images_divide_as_in_the_reference(seed, vector_level):
    image, options = random_image(seed), lw.RegionOptions(spacing=seed + 2, tolerance=4 + 2 * seed)
    pieces = lw.oversegment(image, options)
    assert_same(pieces, reference.oversegment(image, options))
    merged = lw.merge_regions(pieces.graph, options)
    assert_same(merged, reference.merge_regions(pieces.graph, options))
    assert_array_equal(lw.segment_image(image, options).labels, merged.labels[pieces.labels])


@pytest.mark.parametrize("seed", range(6))
def test_any_graph_merges_as_in_the_reference_until_every_border_is_dear(seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 4, (200, 1)) * 40 + random.integers(0, 12, (200, 2))
    pairs = random.integers(0, 200, (500, 2))  # with repeats and loops
    graph = lw.RegionGraph.from_values(values, pairs, random.integers(1, 90, 200))
    merged = lw.merge_regions(graph)
    assert_same(merged, reference.merge_regions(graph))
    assert 4 <= len(merged.graph) < 150
    assert_allclose(merged.graph.moments.sum(axis=0), graph.moments.sum(axis=0))
    moments, borders = merged.graph.moments, merged.graph.borders
    contrast = borders["contrast"] / borders["length"]
    costs = merge_cost(moments[borders["a"]], moments[borders["b"]], contrast, lw.RegionOptions())
    assert costs.min() > 1


def test_small_regions_merge_more_easily():
    counts = [
        len(lw.merge_regions(lw.RegionGraph.from_values([0, 30], [[0, 1]], [area, 500])).graph)
        for area in (2, 500)
    ]
    assert counts == [1, 2]


def test_a_figure_and_its_wall_are_two_regions():
    truth = figure(80)
    regions = lw.segment_image(film([painted(np.full(3, 150), truth)], noise=3)[0])
    assert_array_equal(regions.labels, truth)
    assert_allclose(regions.graph.means, [[150, 150, 150], [40, 60, 170]], atol=0.5)


def test_a_thin_line_keeps_its_own_pieces():
    image = np.zeros((40, 40), np.uint8)
    image[:, 17] = 200
    assert set(lw.oversegment(image).graph.means.ravel()) == {0, 200}


def test_pixels_that_are_not_valid_join_nothing():
    image = np.ones((100, 30))
    image[:, 14:16] = image[62:66] = np.nan
    regions = lw.segment_image(image, lw.RegionOptions(tolerance=0.1), valid=np.isfinite(image))
    assert_array_equal(regions.labels < 0, np.isnan(image))
    assert len(regions.graph) == 4 and len(regions.graph.borders) == 0
    assert len(lw.segment_image(image, lw.RegionOptions(), valid=np.zeros((100, 30))).graph) == 0


def test_regions_do_not_depend_on_threads_unit_or_layout():
    image = film([room(3, 200, 90)])[0]
    lw.set_threads(1)
    expected = lw.segment_image(image, lw.RegionOptions(tolerance=4)).labels
    lw.set_threads(3)
    scaled = lw.segment_image(np.asfortranarray(image) / 256, lw.RegionOptions(tolerance=4 / 256))
    assert expected.max() > 10
    assert_array_equal(scaled.labels, expected)


@pytest.mark.parametrize("seed", range(20))
def test_the_cut_is_the_best_of_all_labellings(seed):
    random = np.random.default_rng(seed)
    log_odds = random.integers(-9, 10, 11)
    bonds = np.zeros(20, [("a", "i4"), ("b", "i4"), ("strength", "f8")])
    bonds["a"], bonds["b"], bonds["strength"] = random.integers(0, [[11], [11], [5]], (3, 20))
    choices = np.array(list(product([False, True], repeat=11)))
    broken = choices[:, bonds["a"]] != choices[:, bonds["b"]]
    scores = choices @ log_odds - broken @ bonds["strength"] - choices.sum(axis=1) / 100
    chosen = most_probable(log_odds, bonds.view(np.uint8).reshape(20, -1))
    assert_array_equal(chosen, choices[scores.argmax()])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lw.segment_image(np.zeros(9, np.uint8)), "shape"),
        (lambda: lw.segment_image(np.zeros((3, 9, 9), np.uint8)), "1 to 4"),
        (lambda: lw.segment_image(np.zeros((0, 9), np.uint8)), "empty"),
        (lambda: lw.segment_image(np.ones((9, 9))), "tolerance suits uint8"),
        (lambda: lw.segment_image([["a"]]), "real numbers"),
        (lambda: lw.segment_image([[np.nan]], lw.RegionOptions()), "not finite"),
        (lambda: lw.segment_image(np.zeros((9, 9), np.uint8), valid=[[1]]), "valid has shape"),
        (lambda: lw.oversegment(np.broadcast_to(np.uint8(0), (9000, 9000))), "over 8192x8192"),
        (lambda: lw.RegionOptions(tolerance=0), "tolerance"),
        (lambda: lw.RegionGraph.from_values([1, 2], [[0, 2]]), "from 0 to 1"),
        (lambda: lw.merge_regions(lw.RegionGraph.from_values([1, np.nan], [])), "finite"),
        (lambda: lw.merge_regions(lw.RegionGraph.from_values([1, 2], [], [1, 0])), "area above 0"),
        (lambda: lw.merge_regions([1, 2]), "from_values"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(lw.InputError, match=cause):
        call()
