"""The order of a participant's visits."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_STAGES = {
    **dict.fromkeys(["pre", "preop", "pretest", "before", "baseline", "initial"], 0),
    **dict.fromkeys(["mid", "interim"], 2),
    **dict.fromkeys(["post", "postop", "posttest", "after", "final", "discharge"], 3),
    **dict.fromkeys(["follow", "followup", "fu", "retention"], 4),
}
_NO_STAGE = 1
#: As in "1.5 years" and "day -7". In "day-7" the dash only parts the words.
_AMOUNT = re.compile(r"(?:(?<![^\s_])-)?\d{1,15}(?:\.\d{1,15})?")
_DAYS = {
    **dict.fromkeys(["d", "day", "days"], 1),
    **dict.fromkeys(["w", "wk", "wks", "week", "weeks"], 7),
    **dict.fromkeys(["m", "mo", "month", "months"], 30.4),
    **dict.fromkeys(["y", "yr", "year", "years"], 365),
}


class Moment(NamedTuple):
    """What a label such as "pre", "week 6" or "T2" says of when it was. They sort in time."""

    stage: int
    #: Days, if the label has a unit.
    numbers: list[float]
    #: Numbers can be compared only if this is the same.
    scale: str


def moment_of(label: str) -> Moment:
    words = re.findall(r"[^\W\d_]+", label.casefold())
    numbers = [float(number) for number in re.findall(r"\d{1,15}", label)]
    stage = next((_STAGES[word] for word in words if word in _STAGES), _NO_STAGE)
    amounts = _AMOUNT.findall(label.replace("\N{MINUS SIGN}", "-").replace(",", "."))
    if len(amounts) == 1 and (days := next(filter(None, map(_DAYS.get, words)), None)):
        return Moment(stage, [float(amounts[0]) * days], "days")
    return Moment(stage, numbers, " ".join(words))


def _are_sure(moments: Sequence[Moment]) -> bool:
    stages = [moment.stage for moment in moments]
    for stage in set(stages):
        own = [moment for moment in moments if moment.stage == stage]
        counted = {moment.numbers[0] for moment in own if len(moment.numbers) == 1}
        is_series = len(counted) == len(own) and len({moment.scale for moment in own}) == 1
        # "2 weeks pre" comes before "1 week pre".
        if (stage == _NO_STAGE or own[1:]) and not (is_series and stage):
            return False
    # Nothing says whether "week 6" is before or after "post".
    return _NO_STAGE not in stages or max(stages) == _NO_STAGE


def in_order(dates: Mapping[str, str]) -> tuple[list[str], bool]:
    """The labels, earliest first, and whether dates or the labels themselves say so.

    `dates` are by label, and may be empty. If nothing tells, the order stays as it is given.
    """
    labels = list(dates)
    is_sure = len(labels) < 2 or _are_sure([moment_of(label) for label in labels])
    if is_sure:
        labels.sort(key=moment_of)
    if all(dates.values()):
        return sorted(labels, key=dates.__getitem__), is_sure or len({*dates.values()}) == len(
            dates
        )
    return labels, is_sure
