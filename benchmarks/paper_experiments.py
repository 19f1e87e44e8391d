"""The protocols of paper A's Tables 2 to 5 and Figures 8 and 9, on captured motion.

A network learns to grade postures by their eight angles: real ones are pushed off by a random
amount, and graded by their distance from the nearest real one. Figures are means over five seeds.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import limbwise as lw
from limbwise import _core
from limbwise.support.plotting import new_figure, save_figure

sys.path.append(str(Path(__file__).parents[1] / "training"))
from captures import RATE, read_captures
from posture_labels import label_frames

POSTURES = ("walking", "running", "sitting")
MODELS = {
    "SOFNN": lw.SOFNNRegressor,
    "SOFNN, refined": lambda: lw.SOFNNRegressor(refine=True),
    "DRFNN, unrefined": lambda: lw.DRFNNRegressor(refine=False),
    "DRFNN": lw.DRFNNRegressor,
}
SEEDS, SPAN = range(5), 45  # degrees at which the grade is 1/e


class Task:
    """Half of the people give the good postures; the others are for Table 3."""

    def __init__(self, captures, labels, posture):
        found = [
            (c.subject, c.positions[own == posture])
            for c, own in zip(captures, labels, strict=True)
        ]
        people = sorted({subject for subject, poses in found if len(poses)})
        self.good, self.others = (
            _core.body.limb_angles(
                np.concatenate([poses for subject, poses in found if subject in half])
            )
            for half in (people[::2], people[1::2])
        )
        self.tree = KDTree(self.good)

    def sample(self, rng, count):
        pushes = rng.normal(size=(count, 8))
        pushes *= rng.uniform(0, 2 * SPAN, (count, 1)) / np.linalg.norm(
            pushes, axis=1, keepdims=True
        )
        poses = rng.choice(self.good, count) + pushes
        return poses, np.exp(-((self.tree.query(poses)[0] / SPAN) ** 2))


def rmse(model, poses, grades):
    return np.sqrt(np.mean((model.predict(poses) - grades) ** 2))


def timed(call, *arguments):
    start = time.process_time()
    return call(*arguments), 1000 * (time.process_time() - start)


def trial(task, make, seed):
    """One row each of Tables 2, 3 and 5."""
    rng = np.random.default_rng(seed)
    model, training = timed(make().fit, *task.sample(rng, 1000))
    poses, grades = task.sample(rng, 5000)
    outputs, predicting = timed(model.predict, poses)
    levels = [
        outputs[np.abs(grades - level) < 0.02].mean() for level in (0.1, 0.2, 0.3, 0.9, 0.8, 0.7)
    ]

    # Retrieval: angles as from video, the nearest library poses, and the network's pick of them.
    true = rng.choice(task.others, 500)
    seen = true + rng.normal(0, 5, true.shape)
    distances, near = task.tree.query(seen, 16)
    ranks = np.exp(-((distances / SPAN) ** 2)) * model.predict(task.good)[near].clip(0, 1)
    errors = np.abs(task.good[near[np.arange(len(near)), ranks.argmax(axis=1)]] - true).mean(axis=0)
    return [model.n_rules_, training, rmse(model, poses, grades)], errors, [*levels, predicting / 5]


def noisy_trial(task, make, seed, noise):
    rng = np.random.default_rng(seed)
    poses, grades = task.sample(rng, 100)
    grades = grades + rng.normal(0, noise, 100)
    model = make().fit(poses, grades)
    return rmse(model, poses, grades), rmse(model, *task.sample(rng, 100))


def table(title, header, rows):
    lines = [f"## {title}", "", f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    for labels, values in rows:
        lines.append(f"| {' | '.join([*labels, *(f'{value:.3g}' for value in values)])} |")
    return "\n".join([*lines, "", ""])


def tables(tasks):
    runs = {
        (posture, name): [
            np.mean(part, axis=0)
            for part in zip(*(trial(task, make, seed) for seed in SEEDS), strict=True)
        ]
        for posture, task in tasks.items()
        for name, make in MODELS.items()
    }
    rows = [[(key, parts[i]) for key, parts in runs.items()] for i in range(3)]
    noisy = [
        (
            (str(noise), name),
            np.mean(
                [noisy_trial(t, make, s, noise) for t in tasks.values() for s in SEEDS], axis=0
            ),
        )
        for noise in (0, 0.05, 0.1)
        for name, make in MODELS.items()
    ]
    keys, levels = ["posture", "network"], ["0.1", "0.2", "0.3", "0.9", "0.8", "0.7"]
    return "".join(
        [
            table("Table 2: 1000 samples", [*keys, "rules", "training, ms", "test RMSE"], rows[0]),
            table(
                "Table 3: error of the retrieved pose, degrees", [*keys, *lw.LIMB_ANGLES], rows[1]
            ),
            table(
                "Table 4: 100 noisy samples",
                ["noise", "network", "training RMSE", "test RMSE"],
                noisy,
            ),
            table("Table 5: mean output by true grade", [*keys, *levels, "µs a posture"], rows[2]),
        ]
    )


def angles_figure(capture):
    figure = new_figure(7, 3.5)
    axes, angles = figure.subplots(), _core.body.limb_angles(capture.positions)
    for column in (0, 1, 4, 5):
        label = lw.LIMB_ANGLES[column].replace("_", " ")
        axes.plot(np.arange(len(angles)) / RATE, angles[:, column], label=label)
    axes.set(xlabel="seconds", ylabel="degrees", title=f"Limb angles in {capture.name}")
    axes.legend(frameon=False, ncols=4, loc="center")
    return figure


def learning_figure(tasks):
    figure, counts = new_figure(11, 3.5), np.arange(50, 1001, 50)
    for axes, (posture, task) in zip(
        figure.subplots(1, 3, sharey=True), tasks.items(), strict=True
    ):
        rng = np.random.default_rng(0)
        (poses, grades), test = task.sample(rng, 1000), task.sample(rng, 1000)
        for name in ("SOFNN", "DRFNN, unrefined", "DRFNN"):
            errors = [rmse(MODELS[name]().fit(poses[:n], grades[:n]), *test) for n in counts]
            axes.plot(counts, errors, label=name)
        axes.set(title=posture, xlabel="samples learnt", ylim=(0, 0.45))
    figure.axes[0].set_ylabel("test RMSE")
    figure.axes[0].legend(frameon=False)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("-o", "--output", type=Path, default=Path("out/paper"))
    args = parser.parse_args()
    lw.set_threads(1)
    captures = read_captures(args.mocap, "train") + read_captures(args.mocap, "test")
    labels = [label_frames(capture) for capture in captures]
    tasks = {posture: Task(captures, labels, posture) for posture in POSTURES}
    walk = next(capture for capture in captures if capture.label == "walk")
    save_figure(angles_figure(walk), args.output / "figure_8.png")
    save_figure(learning_figure(tasks), args.output / "figure_9.png")
    text = tables(tasks)
    (args.output / "tables.md").write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
