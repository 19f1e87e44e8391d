"""Following the camera and noticing cuts, in pictures."""

import cv2
import numpy as np
import pytest

from hand_held import path_of, pictures, room, seen, shake
from limbwise.capture.filming import CameraWatcher

TIMES = np.arange(45) / 30
ROOM = seen(room())


def watched(images, people=None):
    camera, shown = CameraWatcher(), pictures(images)
    for number, (picture, following) in enumerate(zip(shown, [*shown[1:], None], strict=True)):
        camera.starts_shot(picture, following)
        camera.watch(picture, [people[number]] if people else [])
    return camera.filming(np.array([picture.time for picture in shown]), shown[0].size)


def with_person(image, left, top=40, width=50):
    """The picture with a dark figure in it, and the figure's points."""
    image = image.copy()
    image[top:200, max(left, 0) : max(left + width, 0)] = 5
    across, down = np.meshgrid([left + 5, left + width - 5], np.linspace(top + 5, 195, 5))
    return image, np.column_stack([across.ravel(), down.ravel()])


def noisy(images, deviation):
    rng = np.random.default_rng(0)
    return [rng.normal(image, deviation).clip(0, 255).astype(np.uint8) for image in images]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("pan", "zoom"), [(0, 1), (0.25, 1), (0, 1.3)])
def test_shake_pan_and_zoom_are_followed(seed, pan, zoom):
    turns = shake(TIMES, seed) + np.outer(np.linspace(-pan, pan, len(TIMES)) / 2, [0, 1, 0])
    zooms, wall = np.linspace(1, zoom, len(TIMES)), room(seed)
    found = watched([seen(wall, *view) for view in zip(turns, zooms, strict=True)])
    truth = path_of(np.array([cv2.Rodrigues(turn)[0] for turn in turns]), zooms, 300)
    assert found["camera_moves"] and not found["cuts"]
    assert (np.abs(found["camera_path"] - truth).max(axis=0) < [4, 2, 0.4, 0.03]).all()


def test_black_bars_and_a_caption_do_not_hide_the_shake():
    turns, wall = shake(TIMES), room()
    images = [seen(wall, turn) for turn in turns]
    for image in images:
        image[:28] = image[-28:] = 0
        cv2.putText(image, "DAY 12", (20, 60), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 255, 2)
    truth = path_of(np.array([cv2.Rodrigues(turn)[0] for turn in turns]), np.ones(45), 300)
    assert np.abs(watched(images)["camera_path"] - truth)[:, :2].max() < 2


def flashed(frames, gain):
    lit = (ROOM * gain).clip(0, 255).astype(np.uint8)
    return [ROOM] * 20 + [lit] * frames + [ROOM] * 20


@pytest.mark.parametrize(
    "images",
    [
        noisy([ROOM] * 45, 4),
        noisy([ROOM / 8] * 45, 3),
        flashed(1, 3.0),
        flashed(12, 2.0),
        flashed(12, 0.4),
        flashed(3, 0.0),
        [with_person(ROOM, 45 * t - 900, 0, 250)[0] for t in range(45)],
    ],
    ids=["noise", "darkness", "flash", "lamp on", "lamp off", "black frames", "passing close"],
)
def test_a_fixed_camera_has_no_path_and_no_cut(images):
    assert watched(images) == {"cuts": [], "camera_moves": False, "camera_path": None}


@pytest.mark.parametrize("between", [0, 4], ids=["straight", "through black"])
def test_a_cut_to_another_scene_is_found_and_is_no_movement(between):
    found = watched([ROOM] * 20 + [0 * ROOM] * between + [seen(room(1))] * 20)
    assert found["cuts"] == [(20 + between) / 30] and not found["camera_moves"]


def test_each_shot_has_its_own_path():
    wall = room(1)
    found = watched([ROOM] * 20 + [seen(wall, turn) for turn in shake(TIMES)])
    assert found["cuts"] == [20 / 30]
    assert (found["camera_path"][:21] == [0, 0, 0, 1]).all()
    assert np.ptp(found["camera_path"][20:, 0]) > 5


def test_a_jump_cut_shows_on_the_person_and_a_caption_is_none():
    wall = np.full_like(ROOM, 180)
    wall[:, ::80] = 90
    standing, crouched = with_person(wall, 170), with_person(wall, 170, top=110)
    images, people = zip(*[standing] * 20, *[crouched] * 20, strict=True)
    assert watched(images, people)["cuts"] == [20 / 30]
    titled = standing[0].copy()
    titled[20:70, 280:380] = 255
    assert not watched([standing[0]] * 20 + [titled] * 20, [standing[1]] * 40)["cuts"]


def test_fast_movement_with_dropped_frames_is_no_cut():
    places = [round(170 + 120 * np.sin(t / 6)) for t in range(90) if t % 5]
    images, people = zip(*(with_person(ROOM, left) for left in places), strict=True)
    assert not watched(images, people)["cuts"]
