import numpy as np
import pytest
from numpy.testing import assert_array_equal

import limbwise as lw
from stages import HEIGHT, WIDTH, crossing, figure, film, painted, room, walk

pytestmark = pytest.mark.filterwarnings("error::limbwise.CameraMovedWarning")
both_modes = pytest.mark.parametrize("causal", [False, True])


def masks_of(frames, causal=False, **options):
    options = lw.SegmentOptions(skeletons=False, **options)
    return np.array(list(lw.segment(frames, options, causal=causal)))


def f_measure(masks, truths):
    return lw.score_masks(masks, truths).f_measure


@both_modes
def test_a_walker_is_cut_out(causal, vector_level):
    frames, truths = walk(crossing())
    masks = masks_of(frames, causal)
    assert masks.dtype == bool and masks.shape == truths.shape
    assert f_measure(masks, truths) > 0.98


def test_grey_frames_work_in_each_shape():
    frames, truths = walk(crossing(30))
    grey = frames[..., 1]
    masks = masks_of(grey)
    assert f_measure(masks, truths) > 0.97
    assert_array_equal(masks_of(grey[..., None]), masks)
    assert_array_equal(masks_of(list(np.repeat(grey[..., None], 3, axis=3))), masks)


@both_modes
def test_someone_who_stops_stays_in_the_mask(causal):
    frames, truths = walk([*np.linspace(-20, 80, 20), *[80] * 160])
    assert f_measure(masks_of(frames, causal)[-20:], truths[-20:]) > 0.98


def test_someone_there_for_most_of_the_clip_is_found_from_the_first_frame():
    frames, truths = walk([*[40] * 60, *np.linspace(40, 140, 25)])
    masks = masks_of(frames)
    assert f_measure(masks[:1], truths[:1]) > 0.97 and f_measure(masks, truths) > 0.97


def test_a_live_ghost_goes_once_its_owner_has_left():
    frames, truths = walk([*[40] * 5, *np.linspace(40, 140, 30)])
    segmenter = lw.LiveSegmenter()
    assert segmenter.background is None
    masks = [segmenter.push(frame).mask for frame in frames]
    assert f_measure(masks[22:], truths[22:]) > 0.97
    assert np.median(np.abs(segmenter.background - room())[truths[0]]) < 2


def test_causal_masks_do_not_depend_on_later_frames():
    frames, _ = walk(crossing(30))
    assert_array_equal(masks_of(iter(frames[:18]), causal=True), masks_of(frames, True)[:18])


def test_a_shadow_is_left_out():
    rows, columns = np.indices((HEIGHT, WIDTH))
    truths, pictures = [figure(x) for x in crossing()], []
    for x, truth in zip(crossing(), truths, strict=True):
        distance = np.hypot((columns - x - 25) / 30, (rows - 90) / 14)
        pictures.append(painted(room() * np.clip(distance, 0.65, 1)[..., None], truth))
    assert f_measure(masks_of(film(pictures)), truths) > 0.97
    assert f_measure(masks_of(film(pictures), shadows=False), truths) < 0.85


def test_clothes_like_the_wall_are_kept_by_their_surroundings():
    wall = np.full((HEIGHT, WIDTH, 3), 150.0)
    truths = [figure(x) for x in crossing()]
    pictures = [
        painted(painted(wall, truth), figure(x, size=0.45), (146, 146, 146))
        for x, truth in zip(crossing(), truths, strict=True)
    ]
    assert lw.score_masks(masks_of(film(pictures)), truths).recall > 0.97
    assert lw.score_masks(masks_of(film(pictures), unit="pixels"), truths).recall < 0.85


def test_denoising_finds_a_faint_figure():
    truths = [figure(x) for x in crossing()]
    frames = film([painted(np.full(3, 150), truth, (128, 150, 172)) for truth in truths], noise=9)
    filtered, raw = (f_measure(masks_of(frames, denoise=on), truths) for on in (True, False))
    assert filtered > 0.9 and filtered > raw + 0.1


@both_modes
@pytest.mark.parametrize(
    ("gain", "recovery"),
    [
        (np.array([0.6, 0.55, 0.45]), 0),
        (np.linspace(0.7, 1.2, WIDTH)[:, None], 0),
        (np.where(np.arange(WIDTH) < 45, 1.4, 1)[:, None], 8),
    ],
    ids=["dimmed", "window", "lamp"],
)
def test_masks_recover_from_a_change_of_light(gain, recovery, causal):
    frames, truths = walk(crossing(60))
    frames[35:] = np.minimum(frames[35:] * gain, 255)
    masks = masks_of(frames, causal)
    assert f_measure(masks[35 + recovery :], truths[35 + recovery :]) > 0.95


@both_modes
def test_black_frames_are_empty_and_forgotten(causal):
    frames, truths = walk(crossing())
    frames[:3] = frames[20:30] = 2
    masks = masks_of(frames, causal)
    assert not masks[:3].any() and not masks[20:30].any()
    assert f_measure(masks[30:], truths[30:]) > 0.97


def seen_from(offsets):
    wide, places = room(width=WIDTH + 60), crossing(len(offsets))
    truths = [figure(x) for x in places]
    views = (wide[:, offset : offset + WIDTH] for offset in offsets)
    return film([painted(*pair) for pair in zip(views, truths, strict=True)]), truths


@both_modes
def test_a_shaking_camera_is_followed_and_reported(causal):
    offsets = np.random.default_rng(0).integers(0, 3, 40)
    frames, truths = seen_from(offsets)
    results = list(lw.segment_people(frames, causal=causal))
    assert [r.camera_moved for r in results[1:]] == list(np.diff(offsets) != 0)
    assert f_measure([r.mask for r in results], truths) > 0.95


def test_a_bumped_camera_is_reported_and_its_new_view_learnt():
    frames, truths = seen_from([0] * 60 + [40] * 50)
    with pytest.warns(lw.CameraMovedWarning, match="frame 60") as caught:
        masks = masks_of(frames)
    assert len(caught) == 1 and not masks[60:64].any()
    assert f_measure(masks[:60], truths[:60]) > 0.97 and f_measure(masks[65:], truths[65:]) > 0.97


def test_a_textured_person_before_a_plain_wall_is_no_camera_movement():
    wall, cloth = np.full((HEIGHT, WIDTH, 3), 200.0), room() - 60
    pictures = [painted(wall, figure(x, 70, 2.5), np.roll(cloth, x, 1)) for x in range(50, 110, 2)]
    assert not any(r.camera_moved for r in lw.segment_people(film(pictures), causal=True))


def test_people_keep_their_numbers_as_they_cross():
    places = np.linspace(15, 145, 60)
    pairs = [(figure(x), figure(WIDTH - x, 68)) for x in places]
    frames = film([painted(painted(room(), a), b, (190, 30, 30)) for a, b in pairs])
    results = list(lw.segment_people(frames))
    assert {number for result in results for number in result.people} == {1, 2}
    rightward = min(results[5].people, key=results[5].people.get)
    for index in (5, 20, 45, 59):
        rows, columns = np.nonzero(pairs[index][0])
        box = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        np.testing.assert_allclose(results[index].people[rightward], box, atol=2)


def test_a_person_split_by_a_railing_has_one_box():
    frames, truths = walk(crossing())
    frames[:, 56:62] = 30
    results = list(lw.segment_people(frames))
    assert {number for result in results for number in result.people} == {1}
    assert results[30].people[1][3] == np.nonzero(truths[30])[0].max() + 1


@pytest.mark.parametrize("working_pixels", [420_000, 5000, 4096])
def test_regions_make_up_the_mask_at_any_working_size(working_pixels, vector_level):
    frames, truths = (array[:, :-1, :-1] for array in walk(crossing(30)))
    results = list(lw.segment_people(frames, lw.SegmentOptions(working_pixels=working_pixels)))
    assert f_measure([r.mask for r in results], truths) > 0.97
    for result in results:
        assert_array_equal(result.regions >= 0, result.mask)


def test_results_do_not_depend_on_threads_or_memory_layout():
    shape = (640, 640)
    background = room(0, *shape)
    people = [figure(x, 200, 4, shape) | figure(600 - x, 90, 2, shape) for x in range(60, 600, 110)]
    frames = film([painted(background, mask) for mask in people])
    runs = []
    for threads, clip in [(1, frames), (3, np.asfortranarray(frames))]:
        lw.set_threads(threads)
        runs.append([result.regions for result in lw.segment_people(clip)])
    assert np.max(runs[0]) > 0
    assert_array_equal(*runs)


def test_vector_levels_agree():
    frames, _ = walk(crossing(30), noise=6)
    runs = []
    for level in lw.vector_levels():
        lw.set_vector_level(level)
        runs.append(masks_of(frames))
    assert f_measure(runs[0], runs[-1]) > 0.998


@pytest.mark.parametrize("seed", range(12))
def test_any_small_clip_gives_a_mask_for_each_frame(seed):
    random = np.random.default_rng(seed)
    shape = (random.integers(1, 14), *random.integers(8, 70, 2), 3)
    frames = (random.integers(0, 2, shape) * random.integers(0, 256, (shape[0], 1, 1, 3))).astype(
        "u1"
    )
    for result in (results := list(lw.segment_people(frames, causal=seed % 2 == 0))):
        assert result.mask.shape == shape[1:3]
        for left, top, right, bottom in result.people.values():
            assert 0 <= left < right <= shape[2] and 0 <= top < bottom <= shape[1]
    assert len(results) == shape[0]


def test_an_empty_scene_has_empty_masks():
    assert not masks_of(film([room()] * 20, noise=5)).any()
    assert not masks_of(film([room()] * 20, noise=5), causal=True).any()
    assert not masks_of(film(np.full((20, HEIGHT, WIDTH), 120), noise=12), causal=True).any()


FRAME = np.zeros((16, 20, 3), np.uint8)


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (FRAME, "expected \\(time, height, width, 3\\)"),
        ([FRAME / 255], "must be uint8"),
        ([np.zeros((16, 20, 4), np.uint8)], "shape \\(16, 20, 4\\)"),
        ([FRAME[:5]], "at least 8x8"),
        ([FRAME, FRAME[:12]], "20x12 pixels, but the first was 20x16"),
        ([np.broadcast_to(FRAME[0, 0], (9000, 9000, 3))], "over 8192x8192"),
        ([], "no frames"),
        (iter([FRAME]), "causal=True"),
        (7, "arrays or a path"),
        ("missing.mp4", "does not exist"),
    ],
)
def test_bad_frames_are_refused(frames, cause):
    with pytest.raises(lw.InputError, match=cause):
        list(lw.segment(frames))


@pytest.mark.parametrize("bad", [{"threshold": 0}, {"unit": "blobs"}, {"denoise": 1}])
def test_bad_options_are_refused(bad):
    with pytest.raises(lw.InputError, match=next(iter(bad))):
        lw.SegmentOptions(**bad)


def test_a_live_segmenter_survives_a_refused_frame():
    frames, _ = walk(crossing(12))
    segmenter, masks = lw.LiveSegmenter(), []
    for frame in frames:
        masks.append(segmenter.push(frame).mask)
        with pytest.raises(lw.InputError):
            segmenter.push(FRAME)
    assert_array_equal(masks, masks_of(frames, causal=True))
