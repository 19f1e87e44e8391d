from dataclasses import replace
from types import SimpleNamespace

import av
import numpy as np
import pytest

import limbwise as lw
import scenes
from clips import decode, encode
from exercises import squats
from limbwise.body.interpolation import values_at
from limbwise.formats.video.caption import Caption
from limbwise.formats.video.overlay import write_overlay
from limbwise.formats.video.reader import Video
from limbwise.formats.video.writer import write_video
from limbwise.postures.picture import draw_best_poses
from limbwise.report.footage import skeleton_on_footage
from limbwise.report.packing import as_json
from measured import hold, set_of

SIZE = (240, 320)
GREY = np.full((SIZE[1], SIZE[0], 3), 110, np.uint8)


def filmed(times, size=SIZE, distortion=(), target=(0, 0.9, 0), **fields):
    camera = scenes.camera(size=size, focal=1.5 * size[1], target=target)
    lens = lw.Calibration(camera.calibration.matrix, size, distortion)
    positions = scenes.squat(times * 3, heading=10).positions
    return lw.Motion(
        positions, lw.JOINTS, times, camera=replace(camera, calibration=lens), **fields
    )


def along(image, motion, row, a, b, scale=1):
    """The colours on the middle of the line between two joints."""
    ends = motion.camera.project(np.array([motion.joint(a)[row], motion.joint(b)[row]])) * scale
    x, y = np.linspace(*ends, 40)[8:-8].astype(int).T
    return image[y, x].astype(int)


def blueness(image, motion, row, side, scale=1):
    colours = along(image, motion, row, f"{side}_knee", f"{side}_ankle", scale)
    return colours[:, 2] - colours[:, 0]


def times_of(path):
    with Video.open(path) as video:
        return np.array([picture.time for picture in video.pictures()])


@pytest.mark.parametrize("quarters", [0, 1, 2])
def test_the_skeleton_lands_on_a_cut_of_turned_uneven_distorted_footage(tmp_path, quarters):
    times = np.r_[0, np.cumsum(np.random.default_rng(0).uniform(0.01, 0.08, 14))]
    source = encode(
        tmp_path / "a.mp4", [np.rot90(GREY, -quarters)] * 15, times, rotation=90 * quarters
    )
    motion = filmed(times, distortion=[-0.9], target=(0.5, 1.2, 0)).between(times[4], times[11])
    write_overlay(motion, tmp_path / "b.mp4", source)
    np.testing.assert_allclose(times_of(tmp_path / "b.mp4"), motion.times - times[4], atol=1e-4)
    for row, image in enumerate(decode(tmp_path / "b.mp4")):
        assert image.shape == GREY.shape
        assert np.median(blueness(image, motion, row, "left")) > 50
        assert np.median(blueness(image, motion, row, "right")) < -50
        assert np.abs(image[-20:, -20:] - 110.0).max() <= 3


def two_views(**second):
    """The second camera's clock starts 0.2 s into the motion."""
    motion = filmed(np.arange(21) / 30)
    side = scenes.camera((3, 1.1, 2), (0, 0.9, 0.4), 480, SIZE)
    fields = {"camera": side, "offset": 0.2, "start": 0.2, "end": 0.5} | second
    return motion._with(views=[lw.View(motion.camera, 0, 0, motion.duration), lw.View(**fields)])


def test_a_further_view_is_drawn_by_its_own_camera_and_clock_while_it_counts(tmp_path):
    motion = two_views(drift=1)
    source = encode(tmp_path / "a.mp4", [GREY] * 9, np.arange(9) / 30)
    lw.write_motion(motion, tmp_path / "b.mp4", footage=source, footage_view=2)
    images, from_side = decode(tmp_path / "b.mp4"), motion._with(camera=motion.views[1].camera)
    assert len(images) == 5
    for frame, image in enumerate(images):
        assert np.median(blueness(image, from_side, 6 + 2 * frame, "left")) > 50


@pytest.mark.parametrize(
    ("view", "second", "cause"),
    [
        (None, {}, "has 2 views; say which"),
        (3, {}, "from 1 to 2"),
        (2, {"camera": None, "standing": "unsteady"}, "view 2 was left out"),
        (2, {"start": 5, "end": 6}, "does not count between"),
    ],
)
def test_footage_of_an_unknown_view_is_refused(tmp_path, view, second, cause):
    source = encode(tmp_path / "a.mp4", [GREY] * 21)
    with pytest.raises(lw.InputError, match=cause):
        lw.write_motion(two_views(**second), tmp_path / "b.mp4", footage=source, footage_view=view)
    assert not (tmp_path / "b.mp4").exists()


def test_inferred_limbs_are_dashed_and_missing_ones_absent(tmp_path):
    status = np.full((3, 18), lw.Status.SEEN)
    status[1:, lw.JOINTS.index("left_ankle")] = lw.Status.INFERRED, lw.Status.MISSING
    motion = filmed(np.arange(3) / 30, (480, 640), status=status)
    source = encode(tmp_path / "a.mp4", [GREY.repeat(2, 0).repeat(2, 1)] * 3)
    write_overlay(motion, tmp_path / "b.mp4", source)
    seen, inferred, missing = (
        np.mean(blueness(image, motion, row, "left") > 45)
        for row, image in enumerate(decode(tmp_path / "b.mp4"))
    )
    assert seen == 1 and 0.1 < inferred < 0.9 and missing == 0


def test_odd_sizes_shrinking_and_a_motion_at_another_rate(tmp_path):
    image = np.full((641, 481, 3), 110, np.uint8)
    source = encode(tmp_path / "a.mp4", [image] * 7, pix_fmt="yuv444p")
    slow, full = (filmed(np.linspace(0, 0.2, count), (481, 641)) for count in (4, 7))
    for side, shape in ((1920, (642, 482, 3)), (320, (320, 240, 3))):
        write_overlay(slow, tmp_path / "b.mp4", source, longest_side=side)
        images = decode(tmp_path / "b.mp4")
        assert len(images) == 7 and images[0].shape == shape
        assert np.median(blueness(images[3], full, 3, "left", min(side / 641, 1))) > 50


def test_the_file_suits_browsers_and_keeps_no_metadata(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        container.metadata.update(title="Secret Name", location="+48.85+002.29/")
        stream = container.add_stream("libx264", rate=30, width=SIZE[0], height=SIZE[1])
        container.mux(stream.encode(av.VideoFrame.from_ndarray(GREY, format="rgb24")))
        container.mux(stream.encode(None))
    write_overlay(filmed(np.zeros(1)), tmp_path / "b.mp4", tmp_path / "a.mp4")
    content = (tmp_path / "b.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert b"Secret" not in content and b"loci" not in content
    with av.open(str(tmp_path / "b.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        assert (
            codec.colorspace == codec.color_primaries == codec.color_trc == codec.color_range == 1
        )


def test_written_colours_match_their_tags(tmp_path):
    write_video(tmp_path / "a.mp4", [(0, np.full((32, 32, 3), (20, 200, 40), np.uint8))])
    with Video.open(tmp_path / "a.mp4") as video:
        (picture,) = video.pictures()
    for image in (picture.rgb(np.eye(3), (32, 32)), picture.whole()):
        np.testing.assert_allclose(image[16, 16], (20, 200, 40), atol=3)


def test_a_file_at_uneven_times_states_its_whole_length(tmp_path):
    write_video(tmp_path / "a.mp4", [(time, GREY) for time in (0, 0.03, 0.06, 0.09, 0.12, 2)])
    with av.open(str(tmp_path / "a.mp4")) as container:
        assert 2 < container.duration / av.time_base < 2.1


def test_the_figure_alone_stays_in_view_and_keeps_its_gaps(tmp_path):
    motion = scenes.walk(scenes.clock(0.5, 240) + 7)
    motion.positions[..., 0] += 20 * motion.times[:, None] / 7
    motion.positions[40:60] = np.nan
    write_overlay(motion, tmp_path / "a.mp4", longest_side=200)
    np.testing.assert_allclose(times_of(tmp_path / "a.mp4"), np.arange(31) / 60, atol=0.005)
    coloured = [(np.ptp(image, axis=2) > 60).sum() for image in decode(tmp_path / "a.mp4")]
    assert min(coloured[:10] + coloured[16:]) > 100 and max(coloured[11:15]) < 20


def test_with_a_moving_camera_the_figure_stands_beside_the_footage(tmp_path):
    motion = filmed(np.arange(2) / 30)
    motion.camera = replace(motion.camera, moves=True)
    write_overlay(motion, tmp_path / "b.mp4", encode(tmp_path / "a.mp4", [GREY] * 2))
    colour = np.ptp(decode(tmp_path / "b.mp4")[0], axis=2)
    assert colour[:, : SIZE[0]].max() < 10 and colour[:, SIZE[0] :].max() > 100


def test_wrong_footage_is_refused_and_nothing_is_lost(tmp_path):
    source, target = encode(tmp_path / "a.mp4", [GREY] * 4), tmp_path / "b.mp4"
    target.write_text("earlier")
    short = np.arange(4) / 30
    for motion, path, cause in [
        (filmed(np.arange(30) / 30), target, "does not show"),
        (filmed(short + 5), target, "does not show"),
        (filmed(short, (320, 240)), target, "not lifted from"),
        (scenes.squat(short), target, "lifted from footage"),
        (filmed(short), source, "would be overwritten"),
        (lw.Motion(np.full((4, 18, 3), np.nan), lw.JOINTS, short), target, "no joint"),
    ]:
        with pytest.raises(lw.InputError, match=cause):
            write_overlay(motion, path, source)
    assert target.read_text() == "earlier" and len(decode(source)) == 4
    assert sorted(tmp_path.iterdir()) == [source, target]


def test_only_its_own_drawing_is_replaced_unless_asked(tmp_path):
    motion, video, other = filmed(np.arange(2) / 30), tmp_path / "a.mp4", tmp_path / "b.mp4"
    write_video(video, [(time, GREY) for time in motion.times])
    other.write_text("no video")
    for path in (video, other):
        content = path.read_bytes()
        with pytest.raises(lw.InputError, match="may be footage"):
            lw.write_motion(motion, path)
        assert path.read_bytes() == content
    with pytest.raises(lw.InputError, match="is an input"):
        lw.write_motion(motion, video, footage=video, replace=True)
    lw.write_motion(motion, other, footage=video, replace=True)
    lw.write_motion(motion.between(0, 0), other)
    assert [image.shape for image in decode(other)] == [(720, 720, 3)]


@pytest.mark.parametrize("moves", [False, True])
def test_a_picture_of_poses_crops_footage_only_if_the_camera_is_fixed(tmp_path, moves):
    motion = filmed(np.arange(2) / 30)
    motion.camera = replace(motion.camera, moves=moves)
    found = SimpleNamespace(
        times=motion.times, positions=motion.positions, names="ab", errors=[0, 0]
    )
    figure = draw_best_poses(motion, found, encode(tmp_path / "a.mp4", [GREY] * 2))
    assert sum(len(axes.images) for axes in figure.axes) == (0 if moves else 2)


def test_the_report_does_not_draw_a_joint_that_the_lens_folds_into_the_picture():
    motion = filmed(np.zeros(1), distortion=[-0.9], status=np.full((1, 18), lw.Status.SEEN))
    camera = motion.camera
    motion.positions[0, 4] = (np.array([4.2, 0, 4]) - camera.translation) @ camera.rotation
    assert 0 < camera.project(motion.positions)[0, 4, 0] < SIZE[0]
    person = SimpleNamespace(
        preview=SimpleNamespace(rows=[0], whole=True), keypoints=SimpleNamespace(image_size=SIZE)
    )
    folded = as_json(skeleton_on_footage(motion, person))
    motion.positions[0, 4] = np.nan
    assert folded == as_json(skeleton_on_footage(motion, person))


def test_values_are_not_made_up_across_gaps():
    times, values = np.array([0, 0.1, 0.2, 0.3, 2]), np.array([0, 1, np.nan, 3, 4])
    found = values_at(times, values, np.array([-0.1, 0, 0.05, 0.1, 0.15, 0.3, 1, 2, 2.1]))
    np.testing.assert_allclose(found, [np.nan, 0, 0.5, 1, np.nan, 3, np.nan, 4, np.nan])


def test_the_caption_counts_and_gives_the_leading_angle():
    motion = squats(scenes.clock(8), 3)
    motion.positions[-1] = np.nan
    status = np.array(motion.status)
    status[60, lw.JOINTS.index("right_ankle")] = lw.Status.INFERRED
    motion = lw.Motion(motion.positions, lw.JOINTS, motion.times, status=status)
    measures = lw.Measures(sets=(set_of("squat", 3),), holds=(hold("wall sit", 7, 0.5),))
    caption = Caption(motion, lw.activities(measures))
    assert [caption.titles(time) for time in (0, 3, 6.9, 7.2, 8)] == [
        *(["Squat", count] for count in ("0 repetitions", "1 repetition", "3 repetitions")),
        *(["Wall sit", held] for held in ("0.2 s", "0.5 s")),
    ]
    name, values, *_ = caption.angles(2)
    assert name[0][0] == "Knee flexion" and values == [("L 100°", "left"), ("R (100°)", "right")]
    assert [text for text, _ in caption.angles(8)[1]] == ["L -", "R -"]


def test_the_caption_is_drawn_where_the_person_is_not(tmp_path):
    source = encode(tmp_path / "a.mp4", [GREY] * 2)
    activities = lw.activities(lw.Measures(sets=(set_of("Kniebeuge ü", 1),)))
    for aim, corner in (((0, 0.9, 0), (1, 1)), ((0.8, 0.6, 0), (1, -2))):
        motion = filmed(np.arange(2) / 30, target=aim)
        lw.write_motion(motion, tmp_path / "b.mp4", footage=source, activities=activities)
        image = decode(tmp_path / "b.mp4")[0]
        assert [c for c in ((1, 1), (1, -2), (-2, 1), (-2, -2)) if image[c].max() < 60] == [corner]


def test_activities_are_refused_where_they_cannot_show(tmp_path):
    motion = filmed(np.zeros(1))
    with pytest.raises(lw.InputError, match=r"only \.mp4 can show activities"):
        lw.write_motion(motion, tmp_path / "a.bvh", activities=[])
    with pytest.raises(lw.InputError, match="must be a list"):
        lw.write_motion(motion, tmp_path / "a.mp4", activities=lw.Measures())
