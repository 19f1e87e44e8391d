"""What growth, error reduction and pruning each add to the DRFNN, before and after refinement.

Figures are the test RMSE and the number of rules, as means over ten seeds. The tasks are the
Mackey-Glass series from ten starts, and the graded postures of `paper_experiments.py`.
"""

import argparse
from pathlib import Path

import numpy as np

import limbwise as lw
from limbwise._core.fuzzy import Learner
from paper_experiments import POSTURES, Task, label_frames, read_captures

SEEDS, SAMPLES = range(10), 1000
VARIANTS = {
    "DRFNN": {},
    "without growth on surprising samples": {"without": "growth"},
    "without error reduction": {"without": "error reduction"},
    "without pruning": {"without": "pruning"},
    "`readable=False`": {"readable": False},
    "SOFNN": {"sofnn": True},
}


def mackey_glass(seed):
    """x(t+6) from x(t), x(t-6), x(t-12) and x(t-18): 1000 samples to fit, and the next 870."""
    x = np.zeros(2001)
    x[0] = 1.2 - 0.01 * seed
    for t in range(2000):
        lagged = x[t - 17] if t >= 17 else 0.0
        x[t + 1] = 0.9 * x[t] + 0.2 * lagged / (1 + lagged**10)
    t = np.arange(124, 1994)
    inputs, targets = x[t[:, None] - [0, 6, 12, 18]], x[t + 6]
    return (inputs[:SAMPLES], targets[:SAMPLES]), (inputs[SAMPLES:], targets[SAMPLES:])


def trial(samples, rules, refined, settings):
    (x, y), (x_new, y_new) = samples
    learner = Learner(x.shape[1], 1, rules, 4000, False, **{"sofnn": False} | settings)
    learner.fit(x, y[:, None], refined)
    network = learner.network()
    return np.sqrt(np.mean((network.predict(x_new)[:, 0] - y_new) ** 2)), network.rule_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    folder = parser.parse_args().mocap
    lw.set_threads(1)
    captures = read_captures(folder, "train") + read_captures(folder, "test")
    labels = [label_frames(capture) for capture in captures]
    tasks = [Task(captures, labels, posture) for posture in POSTURES]
    series, postures = [mackey_glass(seed) for seed in SEEDS], []
    for seed in SEEDS:
        task, rng = tasks[seed % len(tasks)], np.random.default_rng(seed)
        postures.append((task.sample(rng, SAMPLES), task.sample(rng, SAMPLES)))

    print("| RMSE (rules) | series, unrefined | refined | postures, unrefined | refined |")
    print("|---" * 5 + "|")
    for name, settings in VARIANTS.items():
        means = [
            np.mean([trial(samples, rules, refined, settings) for samples in draws], axis=0)
            for draws, rules in ((series, 10), (postures, 20))
            for refined in (False, True)
        ]
        print("|", name, "|", *(f"{error:#.3g} ({rules:.0f}) |" for error, rules in means))


if __name__ == "__main__":
    main()
