"""Event F1 and delay on each test person's clips, shuffled and joined by idle stretches."""

import numpy as np

import gesture_sets
import limbwise as lw

FPS = 30
#: Shortest and longest idle stretch, in seconds.
RESTS = {"rests of 0.5 to 3 s": (0.5, 3), "rests of 0.1 s": (0.1, 0.1)}


def idle(last, first, frames, rng):
    """From one pose to another, with a slow sway and a depth camera's jitter."""
    share = np.linspace(0, 1, frames + 2)[1:-1, None, None]
    height = last[:, 1:2] - last[:, 1].min()
    phases = 2 * np.pi * (0.3 * np.arange(frames)[:, None, None] / FPS + rng.random(3))
    sway = 0.015 * height * np.sin(phases) * np.sin(np.pi * share) * [1, 0, 1]
    jitter = rng.normal(0, 0.003, (frames, *last.shape))
    return last + (first - last) * share**2 * (3 - 2 * share) + sway + jitter


def joined(test, rests, rng):
    """A recording, and each clip's label, start and end in it."""
    order = rng.permutation(len(test.clips))
    parts, truth, frames = [test.clips[order[0]][:1]], [], 1
    for i in order:
        last = parts[-1][-1]
        clip = test.clips[i] + (last - test.clips[i][0]).mean(axis=0) * [1, 0, 1]
        parts += [idle(last, clip[0], round(FPS * rng.uniform(*rests)), rng), clip]
        frames += len(parts[-2]) + len(clip)
        truth.append((test.labels[i], (frames - len(clip)) / FPS, (frames - 1) / FPS))
    parts.append(idle(parts[-1][-1], parts[-1][-1], 2 * FPS, rng))
    return np.concatenate(parts), truth


def hits(events, truth):
    """The delay of each event that has a clip's name and an overlap with it of 0.5 or more."""
    delays = []
    for label, start, end in truth:
        for event in events:
            shared = min(end, event.end) - max(start, event.start)
            if event.name == label and 2 * shared >= max(end, event.end) - min(start, event.start):
                delays.append(event.reported - end)
                break
    return delays


def measure(trials, rests, seed, **options):
    """`trials` are pairs of a model and test clips. A gesture that the model was not taught should
    give no event."""
    rng = np.random.default_rng(seed)
    delays, found, expected = [], 0, 0
    for model, test in trials:
        for person in np.unique(test.people):
            recording, truth = joined(test[test.people == person], rests, rng)
            events = model.spot(recording, **options)
            truth = [entry for entry in truth if entry[0] in model.classes]
            delays += hits(events, truth)
            found, expected = found + len(events), expected + len(truth)
    median, late = np.percentile(delays, [50, 90])
    return (
        f"F1 {2 * len(delays) / (found + expected):.3f}, precision {len(delays) / found:.3f}, "
        f"recall {len(delays) / expected:.3f}, delay {median:.2f} s (nine in ten: {late:.2f} s)"
    )


def main():
    args = gesture_sets.parser(__doc__).parse_args()
    options = lw.GestureOptions(seed=args.seed, fps=FPS)
    everything, two_thirds, few = [], [], []
    for known, test in gesture_sets.splits(args.data, "utd_mhad", args.validate):
        everything.append((lw.GestureModel.train(known.clips, known.labels, options), test))
        taught = known[known.labels.astype(int) % 3 != 0]
        two_thirds.append((lw.GestureModel.train(taught.clips, taught.labels, options), test))
        first = known[known.people == known.people[0]]
        few.append((lw.GestureModel.train(first.clips, first.labels, options), test))
    for name, rests in RESTS.items():
        print(f"{name}: {measure(everything, rests, args.seed)}")
    print(f"taught by one person: {measure(few, (0.5, 3), args.seed)}")
    for threshold in (None, 0, 0.8):
        figures = measure(two_thirds, (0.5, 3), args.seed, min_familiarity=threshold)
        print(f"a third of the gestures not taught, min_familiarity={threshold}: {figures}")


if __name__ == "__main__":
    main()
