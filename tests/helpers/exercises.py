"""Movements of the mannequin whose measures are known exactly."""

import numpy as np

import limbwise as lw
from limbwise.body import mannequin
from scenes import clock

GRAVITY = 9.81


def pulses(times, count, period=2.0, first=1.0, rest=0.0):
    """From 0 to 1 and back, `count` times from `first` on, and the number of each."""
    number, phase = np.divmod(times - first, period + rest)
    active = (number >= 0) & (number < count) & (phase < period)
    return active * (0.5 - 0.5 * np.cos(2 * np.pi * phase / period)), number


def figure(times, **angles):
    return mannequin.pose(times, mannequin.standing(times) | {"heading": 40} | angles)


def squats(times, count=4, knee=100, **timing):
    depth, _ = pulses(times, count, **timing)
    # The mannequin's own squat, at the moments when it is this deep.
    return figure(times, **mannequin.squatting(np.arccos(1 - 2 * depth) / np.pi, 2, knee))


def lunges(times, count=6):
    """Left leg forwards first, then each in turn."""
    depth, number = pulses(times, count)
    angles = {}
    for side, forwards in (("left", number % 2 == 0), ("right", number % 2 == 1)):
        angles[f"{side}_hip_flexion"] = depth * np.where(forwards, 85, -10)
        angles[f"{side}_knee_flexion"] = depth * np.where(forwards, 90, 80)
    return figure(times, **angles)


def jumping_jacks(times, count=6):
    spread, _ = pulses(times, count, period=1.0)
    motion = figure(times, shoulder_abduction=10 + 150 * spread, hip_abduction=3 + 20 * spread)
    air = (times - 1) % 0.5 - 0.1
    flying = (times > 1) & (times < 1 + count) & (air > 0) & (air < 0.3)
    return raised(motion, flying * GRAVITY / 2 * air * (0.3 - air))


def raised(motion, heights):
    return moved(motion, heights[:, None] * [0, 1, 0])


def moved(motion, offsets, **fields):
    return lw.Motion(motion.positions + offsets[:, None], motion.names, motion.times, **fields)


def jump(times, height=0.3, take_off=1.5):
    flight = np.sqrt(8 * height / GRAVITY)
    crouch = pulses(times, 1, 0.5, take_off - 0.5)[0] + pulses(times, 1, 0.5, take_off + flight)[0]
    bends = {"knee_flexion": 80 * crouch, "hip_flexion": 45 * crouch, "ankle_flexion": 35 * crouch}
    air = times - take_off
    return raised(figure(times, **bends), np.maximum(GRAVITY / 2 * air * (flight - air), 0))


def eased(times, start, end):
    return 0.5 - 0.5 * np.cos(np.pi * np.clip((times - start) / (end - start), 0, 1))


def chair_stands(times, count=1, period=5.0):
    """In each period: leans from 1 s, leaves the seat at 1.5 s, stands at 2.5 s, and sits again."""
    phase = np.where(times < count * period, times % period, 0)
    seated = 1 - eased(phase, 1.5, 2.5) + eased(phase, 3.2, 4.2)
    lean = 40 * (eased(phase, 1, 1.7) - eased(phase, 1.7, 2.5))
    lean += 40 * (eased(phase, 3.2, 4) - eased(phase, 4, 4.7))
    return figure(
        times, knee_flexion=90 * seated, hip_flexion=90 * seated + lean, trunk_forward_lean=lean
    )


def walk(seconds=6, fps=30, **changes):
    times = clock(seconds, fps)
    angles = mannequin.walking(times) | {"heading": 60}
    return mannequin.pose(times, angles | {n: angles[n] * f for n, f in changes.items()})


def in_a_row(*motions, pause=0.0):
    """End to end, each from where the last stopped, with `pause` seconds of no frames between."""
    positions, times = [motions[0].positions], [motions[0].times]
    for motion in motions[1:]:
        shift = (positions[-1][-1, 6] - motion.positions[0, 6]) * [1, 0, 1]
        positions.append(motion.positions + shift)
        times.append(motion.times + times[-1][-1] + 1 / 30 + pause)
    return lw.Motion(np.concatenate(positions), lw.JOINTS, np.concatenate(times))


def without(motion, joints, start=-np.inf, end=np.inf):
    """With the joints whose names hold one of these words missing from `start` to `end`."""
    positions = motion.positions.copy()
    columns = [any(word in name for word in joints) for name in motion.names]
    positions[np.ix_((motion.times >= start) & (motion.times <= end), columns)] = np.nan
    return lw.Motion(positions, motion.names, motion.times)


def uneven(seconds, seed=0):
    return np.cumsum(np.random.default_rng(seed).uniform(0.01, 0.07, round(seconds / 0.04)))


def run(times, contact=0.22, stride=0.72, speed=3.2, toes_up=15.0):
    """Feet that stand still for `contact` seconds, from 0.2 m ahead of the hips. The left lands at
    0 with its toes up by these degrees, which it loses in 50 ms."""
    body = figure(times, heading=0).positions.copy()
    sink = np.cos(4 * np.pi * (times - contact / 2) / stride)
    body += np.c_[0 * times, -0.07 - 0.04 * sink, speed * times][:, None]
    for side in (0, 1):
        number, since = np.divmod(times - side * stride / 2, stride)
        air = np.clip((since - contact) / (stride - contact), 0, 1)
        swung = number + side / 2 + air - np.sin(2 * np.pi * air) / (2 * np.pi) * 0.35
        ankle, hip = body[:, 10 + side], body[:, 6 + side]
        ankle[:, 1], ankle[:, 2] = 0.07 + 0.35 * np.sin(np.pi * air), 0.2 + speed * stride * swung
        ankle[:, 2] += body[0, 6, 2] - speed * times[0]
        pitch = np.radians(toes_up * (np.clip(1 - since / 0.05, 0, 1) + eased(air, 0.5, 0.9)) - 20)
        body[:, 12 + side] = ankle + 0.135 * np.c_[0 * pitch, np.sin(pitch), np.cos(pitch)]
        leg = ankle - hip
        reach = np.linalg.norm(leg, axis=1, keepdims=True)
        bend = np.sqrt(np.maximum(0.42**2 - reach**2 / 4, 0))
        body[:, 8 + side] = hip + leg / 2 + bend * np.cross(leg / reach, [1, 0, 0])
    return lw.Motion(body, lw.JOINTS, times)


def quick_stands(times, count=5, period=2.2, lean=30, first=2.0):
    """Sits until `first`. In each period: leans, is upright after half of it, and sits again."""
    phase = np.where((times > first) & (times < first + count * period), times - first, 0)
    number, phase = np.divmod(phase / period, 1)
    seated = 1 - eased(phase, 0.1, 0.5) + eased(phase, 0.55, 0.9)
    bow = np.take(np.resize(lean, count), number.astype(int), mode="clip")
    bow = bow * (eased(phase, 0, 0.2) - eased(phase, 0.2, 0.5))
    return figure(
        times, knee_flexion=90 * seated, hip_flexion=90 * seated + bow, trunk_forward_lean=bow
    )


def up_and_go(times, turn=180):
    """Leans from 1 s, stands at 2.5 s, turns from 5.5 s and 10 s for 1.2 s, and sits at 12.5 s."""
    going = eased(times, 2.5, 3) - eased(times, 9.8, 10.3)
    going *= 1 - eased(times, 5.3, 5.8) + eased(times, 6.5, 7)
    angles = {name: going * angle for name, angle in mannequin.walking(times).items()}
    seated = 1 - eased(times, 1.5, 2.5) + eased(times, 11.3, 12.5)
    lean = 40 * (eased(times, 1, 1.7) - eased(times, 1.7, 2.5))
    for side in ("left", "right"):
        angles[f"{side}_knee_flexion"] += 90 * seated
        angles[f"{side}_hip_flexion"] += 90 * seated + lean
    heading = 80 + turn * (eased(times, 5.5, 6.7) + eased(times, 10, 11.2))
    return mannequin.pose(times, angles | {"heading": heading, "trunk_forward_lean": lean})


def drop_jump(times, box=0.3, contact=0.3, height=0.25):
    """Drops from a box, lands at 2 s, and jumps after `contact` seconds."""
    fall, flight, take_off = np.sqrt(2 * box / GRAVITY), np.sqrt(8 * height / GRAVITY), 2 + contact
    crouch = pulses(times, 1, contact, 2)[0] + pulses(times, 1, 0.5, take_off + flight)[0]
    bends = {"knee_flexion": 70 * crouch, "hip_flexion": 40 * crouch, "ankle_flexion": 30 * crouch}
    air = times - take_off
    heights = np.maximum(box - GRAVITY / 2 * np.maximum(times - 2 + fall, 0) ** 2, 0)
    heights += np.maximum(GRAVITY / 2 * air * (flight - air), 0)
    return raised(figure(times, **bends), heights)
