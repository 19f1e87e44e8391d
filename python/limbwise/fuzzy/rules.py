"""A network's rules in the inputs' own names and units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from limbwise._core import InputError
from limbwise._core.fuzzy import Network
from limbwise.support.arrays import Floats

Names = Sequence[str] | None
#: One unit for all inputs, or units by input or output name.
Units = str | Mapping[str, str]

# In standard deviations: a membership this wide excludes nothing, and an effect this small
# changes nothing.
_ANY_WIDTH, _NO_EFFECT = 5, 0.01
_MAX_CONDITIONS, _MAX_EFFECTS = 6, 3
# A conclusion this far from the network's answer would mislead: in deviations, and in probability.
_MISLEADING, _MISLEADING_CHANCE = 0.2, 0.15


@dataclass(frozen=True, eq=False)
class Rule:
    """IF x is near `centre` THEN the outputs are `constant + (x - centre) @ slopes`.

    It fires with strength `exp(-sum(((x - centre) / width) ** 2) / 2)`, and the network answers
    with the mean of its rules' outputs, weighted by strength. A classifier's outputs are logits.
    """

    centre: Floats  # (input,)
    width: Floats  # (input,); infinite for an input that never varied
    constant: Floats  # (output,)
    slopes: Floats  # (input, output)


def rules_of(network: Network) -> list[Rule]:
    parts = network.arrays()
    varies, scales = parts["input_scales"] > 0, parts["input_scales"]
    weights = parts["weights"].reshape(network.rule_count, len(scales) + 1, -1)
    weights = weights * parts["output_scales"]
    per_unit = np.divide(1, scales, out=np.zeros_like(scales), where=varies)[:, None]
    return [
        Rule(
            parts["input_means"] + centre * scales,
            np.where(varies, width * scales, np.inf),
            parts["output_means"] + own[0],
            own[1:] * per_unit,
        )
        for centre, width, own in zip(parts["centres"], parts["widths"], weights, strict=True)
    ]


def named(names: Names, count: int, letter: str) -> list[str]:
    if names is None:
        return [letter] if count == 1 else [f"{letter}{i}" for i in range(count)]
    if isinstance(names, str) or len(names) != count:
        raise InputError(f"expected a list of {count} names, not {names!r}")
    return list(map(str, names))


def unit_of(units: Units, name: str) -> str:
    return units if isinstance(units, str) else units.get(name, "")


def _amount(value: float, precision: float, unit: str = "") -> str:
    """With the digits that matter beside `precision`."""
    digits = np.log10(max(abs(value), precision)) // 1 - np.log10(precision) // 1 + 2
    number = float(f"{value:.{int(digits)}g}")
    return f"{number:.15g}" + (unit if unit in ("", "°", "%") else f" {unit}")


def sentences(network: Network, inputs: Names, outputs: Names, units: Units = "") -> list[str]:
    """One IF-THEN sentence a rule. An ellipsis stands for the lesser conditions or slopes."""
    parts = network.arrays()
    scales, spans = parts["input_scales"], parts["output_scales"]
    inputs, outputs = named(inputs, len(scales), "x"), named(outputs, len(spans), "y")
    found = []
    for rule in rules_of(network):
        together = network.predict(rule.centre[None])[0]
        # A condition says much if it is narrow, or far from what is usual.
        telling = np.hypot(scales, rule.centre - parts["input_means"]) / rule.width
        shown, more = _greatest(telling, 1 / _ANY_WIDTH, _MAX_CONDITIONS)
        conditions = [_condition(rule, i, inputs[i], unit_of(units, inputs[i])) for i in shown]
        conditions += ["…"] * more
        reach = np.minimum(rule.width, scales)
        if parts["classes"]:
            conclusion = _favoured(rule, reach, inputs, outputs, together)
        else:
            conclusion = " AND ".join(
                _formula(rule, k, reach, span, inputs, name, units)
                for k, (name, span) in enumerate(zip(outputs, spans, strict=True))
            )
            if len(spans) == 1 and abs(together[0] - rule.constant[0]) > _MISLEADING * spans[0] > 0:
                conclusion += f" [all rules give {_amount(together[0], spans[0] / 10)} there]"
        found.append(f"IF {' AND '.join(conditions) or 'anything'} THEN {conclusion}")
    return found


def _greatest(sizes: Floats, least: float, most: int) -> tuple[list[int], bool]:
    """The places of the greatest sizes over `least`, in order, and whether there are more."""
    ranked = [int(i) for i in np.argsort(-sizes) if sizes[i] > least]
    return sorted(ranked[:most]), len(ranked) > most


def _condition(rule: Rule, i: int, name: str, unit: str) -> str:
    centre, width = (_amount(part[i], rule.width[i], unit) for part in (rule.centre, rule.width))
    return f"{name} is {centre} ± {width}"


def _formula(
    rule: Rule, k: int, reach: Floats, span: float, inputs: list[str], name: str, units: Units
) -> str:
    unit = "" if isinstance(units, str) else unit_of(units, name)
    text = f"{name} = {_amount(rule.constant[k], span / 10 or abs(rule.constant[k]) or 1, unit)}"
    shown, more = _greatest(np.abs(rule.slopes[:, k]) * reach, _NO_EFFECT * span, _MAX_EFFECTS)
    for i in shown:
        slope, centre = rule.slopes[i, k], rule.centre[i]
        offset = f"{inputs[i]} {'+' if centre < 0 else '-'} {_amount(abs(centre), rule.width[i])}"
        text += f" {'-' if slope < 0 else '+'} {abs(slope):.3g} * ({offset})"
    return text + " + …" * more


def _favoured(
    rule: Rule, reach: Floats, inputs: list[str], classes: list[str], together: Floats
) -> str:
    odds = np.exp(rule.constant - rule.constant.max())
    best, probabilities = odds.argmax(), odds / odds.sum()
    effects = (rule.slopes[:, best] - rule.slopes @ probabilities) * reach
    strongest = _greatest(np.abs(effects), 0.1, _MAX_EFFECTS)[0]
    trends = [f"{'higher' if effects[i] > 0 else 'lower'} {inputs[i]}" for i in strongest]
    likelier = f", likelier with {', '.join(trends)}" if trends else ""
    text = f"{classes[best]} ({probabilities[best]:.0%}){likelier}"
    if np.abs(together - probabilities).max() > _MISLEADING_CHANCE:
        text += f" [all rules give {classes[together.argmax()]} ({together.max():.0%}) there]"
    return text
