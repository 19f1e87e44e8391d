"""The page of a study: what failed, what is doubtful, and a link to every other page."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from limbwise.report.page import still_page
from limbwise.support.formatting import counted

PAGE = "study.html"


class Listed(NamedTuple):
    """A recording."""

    name: str
    participant: str
    visit: str
    condition: str
    #: The path from the study's folder; None if it failed.
    report: str | None
    done: Sequence[str]
    problems: Sequence[str]

    @property
    def status(self) -> str:
        return "failed" if not self.report else "doubtful" if self.problems else "ok"

    @property
    def link(self) -> str:
        return quote(os.fsencode(self.report or ""))


class Followed(NamedTuple):
    """A participant."""

    name: str
    page: str | None
    #: Such as "3 visits".
    extent: str
    conclusions: Sequence[str]

    @property
    def link(self) -> str:
        return quote(self.page or "")


def study_page(
    title: str,
    recordings: Sequence[Listed],
    participants: Sequence[Followed],
    tables: Sequence[str],
    notes: Sequence[str],
) -> str:
    context = {"title": title, "recordings": recordings, "participants": participants}
    for status in ("failed", "doubtful"):
        context[status] = [one for one in recordings if one.status == status]
    return still_page(
        "study.html", context | {"tables": tables, "notes": notes, "counted": counted}
    )
