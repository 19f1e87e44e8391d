"""Pictures of a network's rules and of how it came by them."""

from collections.abc import Mapping

import numpy as np

from limbwise._core.fuzzy import Network
from limbwise.body.palette import BLUE, GREY, ORANGE
from limbwise.fuzzy.rules import Names, Units, named, rules_of, unit_of
from limbwise.support.arrays import Floats
from limbwise.support.plotting import Figure, literal, new_figure

_MAX_INPUTS = 24


def plot_rules(network: Network, inputs: Names, units: Units) -> Figure:
    """A row for each rule, and a column for each input; of many, those that rules are narrow in."""
    parts, rules = network.arrays(), rules_of(network)
    means, scales = parts["input_means"], parts["input_scales"]
    names = named(inputs, len(means), "x")
    shown = np.sort(
        np.argsort(np.log(parts["widths"]).mean(axis=0) + 9 * (scales == 0))[:_MAX_INPUTS]
    )
    figure = new_figure(0.8 + 1.5 * len(shown), 1.2 + 0.3 * min(len(rules), 100))
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for axes, i in zip(panels, shown, strict=True):
        x = means[i] + (scales[i] or 1) * np.linspace(-3, 3, 200)
        for row, rule in enumerate(rules, start=1):
            membership = np.exp(-0.5 * ((x - rule.centre[i]) / rule.width[i]) ** 2)
            axes.fill_between(
                x, row + 0.4, row + 0.4 - 0.85 * membership, color=BLUE, alpha=0.6, lw=0
            )
        unit = unit_of(units, names[i])
        axes.set_xlabel(literal(names[i] + (f" ({unit})" if unit else "")), fontsize=8, wrap=True)
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set(ylabel="rule", yticks=range(1, len(rules) + 1), ylim=(len(rules) + 0.5, 0.4))
    return figure


def plot_history(history: Mapping[str, Floats]) -> Figure:
    figure = new_figure(7, 5)
    counts, errors = figure.subplots(2, 1, sharex=True)
    for name, label, colour in (
        ("grown", "grown", BLUE),
        ("pruned", "pruned", ORANGE),
        ("rules", "kept", GREY),
    ):
        counts.step(history["samples"], history[name], where="post", label=label, color=colour)
    counts.set_ylabel("rules")
    counts.legend(frameon=False)
    errors.plot(history["samples"], history["error"], label="error, in deviations", color=ORANGE)
    errors.plot(history["samples"], history["coverage"], label="best firing strength", color=BLUE)
    errors.set(xlabel="samples learnt", ylabel="running mean", ylim=(0, 1.2))
    errors.legend(frameon=False)
    return figure
