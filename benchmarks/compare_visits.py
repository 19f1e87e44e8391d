"""The part of `compare_accuracy.py` that follows one person from one visit to the next.

A tally holds outcomes, whose share is printed, or pairs of errors, before and after.
"""

from itertools import combinations

import numpy as np

import limbwise as lw
from limbwise.body.angles import BASIC_ANGLES
from limbwise.body.interpolation import values_at
from real_coverage import keypoints_of
from visits import Filmed, Visit, captured, figure_errors, halves, is_steady, shallower

KNEES = ("left_knee_flexion", "right_knee_flexion")
CHANGE = 10  # degrees
STUDIO_SIZE = (1920, 1080)


def note_errors(tally, title, both, knees=KNEES):
    """Holds a comparison against the references, so that a true difference is no error."""
    found = lw.compare(both[0].lifted, both[1].lifted)
    for movement in found.movements[:1]:
        for name in BASIC_ANGLES:
            figures = movement.angles[name].figures().values()
            if not (figures and np.isfinite(errors := figure_errors(movement, name, both)).all()):
                continue
            margins = np.array([figure.margin for figure in figures], float)
            beyond = (np.abs(errors[1] - errors[0]) > margins).any()
            tally[f"{title}: any angle, error beyond a margin"].append(beyond)
            if name in knees:
                tally[f"{title}: knee, error beyond a margin"].append(beyond)
                tally[f"{title}: knee's peak"].append((*errors[:, 0], margins[0]))
    return found


def note_unchanged_visit(tally, title, both, knee):
    found = note_errors(tally, title, both, [knee])
    for name in BASIC_ANGLES:
        if (angle := found.angles.get(name)) and angle.peak:
            for group in ["any angle"] + ["knee"] * (name == knee):
                tally[f"{title}: {group}, called changed"].append(name in found.changed)


def note_changed_visit(tally, title, both, knee):
    found = lw.compare(both[0].lifted, both[1].lifted)
    peak = knee in found.angles and found.angles[knee].peak
    hit = knee in found.changed and peak.difference < 0
    for which in ["all"] + ["seen"] * bool(peak and peak.margin):
        tally[f"{title}, found of {which}"].append(hit)


def measure_visits(tally, takes, stiffen, rounds, cameras, kept):
    """Half of a take's repetitions against the other half, in exercises that bend the knee."""
    rng, exercises = np.random.default_rng(0), []
    for take in filter(is_steady, takes):
        angles = lw.clinical_angles(captured(take.positions))
        knee = max(KNEES, key=lambda name: np.ptp(angles[name]))
        if np.ptp(np.percentile(angles[knee], [5, 95])) > 45:
            exercises.append((take, knee, halves(take.positions)))
    title = "visits, one camera" if cameras == 1 else f"visits, {cameras} cameras"
    for take, knee, parts in rounds * exercises:
        early, late = parts[:: rng.choice([1, -1])]
        moves = {"shallower": shallower(late, knee, CHANGE)}
        moves["stiffer"] = stiffen(late, CHANGE, knee)[0]
        first = Visit.first(rng, early, cameras, kept)
        before = first.film(rng, early)
        if cameras > 1:
            tally[f"{title}: views refused"].append(not before.lifted.views)
        for how, visit in (
            ("put back", first.again(rng)),
            ("elsewhere", first.again(rng, rng.uniform(45, 315))),
        ):
            note_unchanged_visit(tally, f"{title} {how}", (before, visit.film(rng, late)), knee)
            for name, moved in moves.items():
                both = before, visit.film(rng, moved)
                note_changed_visit(
                    tally, f"{title} {how}: knee {CHANGE} degrees {name}", both, knee
                )
        others = [own for t, _, own in exercises if t.label == take.label and t is not take]
        strangers = {"same build and movement": late}
        if others:
            strangers["own build and movement"] = others[0][1]
        for how, positions in strangers.items():
            after = first.of_another(rng).film(rng, positions)
            note_errors(tally, f"{title}, another person, {how}", (before, after), [knee])
    for _, knee, parts in exercises if cameras == 1 else ():  # what the person's scatter leaves
        for early, late in (parts, parts[::-1]):
            for how, moved in (("unchanged", late), ("shallower", shallower(late, knee, CHANGE))):
                found = lw.compare(captured(early), captured(moved), capture_margin=0.01)
                peak = found.angles[knee].peak
                tally[f"visits, exact joints: knee's peak changed, {how}"].append(peak.exceeds)


def _with_reference(lifted, truth, times):
    """The reference's clock is moved, by up to a fifth of a second, to where the knees agree."""
    own, true = (
        lw.clinical_angles(motion)[KNEES[0]]
        for motion in (lifted, lw.Motion(truth, lw.JOINTS[:12], times))
    )
    lags = np.linspace(-0.2, 0.2, 25)
    lag = min(lags, key=lambda lag: np.nanstd(own - values_at(times + lag, true, lifted.times)))
    return Filmed(lifted, lw.Motion(truth, lw.JOINTS[:12], times + lag))


def _squats(data):
    """For each camera, the early and the late repetitions, each lifted alone."""
    lab, phones = np.load(data / "video/lab_squat.npz"), np.load(data / "phones/squat.npz")
    sources = [(keypoints_of(data / "video/lab_squat.npz", lab), lab)]
    sources += [(lw.detect(data / f"phones/squat_{view}.mp4"), phones) for view in "ab"]
    for whole, take in sources:
        sets = lw.measure(lw.lift(whole)).sets
        starts = [repetition.start for done in sets for repetition in done.repetitions]
        cut = whole.times.searchsorted(starts[len(starts) // 2])
        yield [
            _with_reference(lw.lift(_part(whole, rows)), take["truth"], take["times"])
            for rows in (slice(cut + 5), slice(cut - 5, None))
        ]


def _part(whole, rows):
    xy, times, confidence = whole.xy[rows], whole.times[rows], whole.confidence[rows]
    return lw.Keypoints(xy, whole.names, times, whole.image_size, confidence)


def _studio(path):
    """Each of six cameras, in stretches of five seconds."""
    take = np.load(path)
    times, names = np.arange(len(take["truth"])) / 30, lw.LAYOUTS["blazepose33"]
    truth = lw.Motion(take["truth"], lw.JOINTS[:12], times)
    lifts = [
        lw.lift(lw.Keypoints(found[..., :2], names, times, STUDIO_SIZE, found[..., 2]))
        for found in take["detected"]
    ]
    for start in np.arange(0, times[-1] - 5, 5):
        yield [Filmed(lifted.between(start, start + 5), truth) for lifted in lifts]


def _parkour(path):
    truth, lifted = np.load(path.with_suffix(".npz"))["truth"], lw.lift(lw.detect(path))
    upright = truth * [1, -1, -1]
    return Filmed(
        lifted, lw.Motion(upright[: len(lifted)], lw.JOINTS[:12], lifted.times[: len(truth)])
    )


def measure_real(tally, data):
    """One session each, so clothes and light are the same. For measuring only."""
    lab, *phones = _squats(data)
    for both in (lab, *phones):
        note_errors(tally, "real squats, one camera", both)
    for early, late in ((0, 1), (1, 0)):
        note_errors(tally, "real squats, the other phone", (phones[0][early], phones[1][late]))
        for phone in phones:
            note_errors(tally, "real squats, two people", (lab[early], phone[late]))
    for kind in ("pu", "mu"):
        takes = [_parkour(path) for path in sorted(data.glob(f"parkour/{kind}*.mp4"))]
        for both in combinations(takes, 2):
            note_errors(tally, "real pull-ups and muscle-ups, separate takes", both)
    for path in sorted(data.glob("studio/*.npz")):
        for views in _studio(path):
            for both in combinations(views, 2):
                note_errors(tally, "real studio, two cameras on one moment", both)
